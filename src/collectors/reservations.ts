import type { Reservation } from '../model/cluster.js';
import type { Table } from '../prometheus/table.js';
import { tableOf } from '../prometheus/writer.js';
import { clusterCollector } from '../runtime/cluster-collector.js';
import { defineCollector } from '../runtime/collector.js';
import { plural } from '../util/format.js';

const RESERVATION_TABLE: Table<Reservation> = {
  labels: { reservation: ({ name }) => name },
  metrics: [
    {
      name: 'slurm_reservation_info',
      help: 'Always 1. state is active or inactive, and flags a comma list in lower case.',
      labels: {
        state: ({ state }) => state,
        partition: ({ partition }) => partition,
        flags: ({ flags }) => flags.join(','),
        nodelist: ({ nodeList }) => nodeList,
      },
      value: () => 1,
    },
    { name: 'slurm_reservation_start_timestamp_seconds', help: 'When it starts.', value: ({ startTime }) => startTime },
    {
      name: 'slurm_reservation_end_timestamp_seconds',
      help: 'When it ends. One without an end shows a year.',
      value: ({ endTime }) => endTime,
    },
    { name: 'slurm_reservation_nodes', help: 'Its nodes.', value: ({ nodes }) => nodes },
    { name: 'slurm_reservation_cores', help: 'Its cores.', value: ({ cores }) => cores },
  ],
};

export const reservations = defineCollector({
  name: 'reservations',
  schedule: {
    help: 'Read reservations from scontrol',
    interval: '60s',
    demoInterval: '30s',
    maxAge: '5m',
    isForAllUsers: true,
  },
  settings: {},
  describesJobs: true,
  create: (deps) => clusterCollector(deps, ['reservations'], deps.slurm.reservations),
  tables: [tableOf('Reservations', RESERVATION_TABLE, (data: Reservation[]) => data)],
  check: (data) => [{ level: 'ok', text: `Slurm has ${plural(data?.length ?? 0, 'reservation')}` }],
});
