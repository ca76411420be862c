import type { CollectorStatus } from '../model/collector-status.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Table } from '../prometheus/table.js';
import { VERSION } from '../util/version.js';

export const COLLECTOR_TABLE: Table<CollectorStatus> = {
  labels: { collector: ({ name }) => name },
  metrics: [
    {
      name: 'slurm_exporter_collector_success',
      help: 'Whether the last run succeeded. A collector that is off, or that the site does not support, has no series.',
      value: ({ state }) => (state === 'unsupported' ? undefined : Number(state === 'ok')),
    },
    {
      name: 'slurm_exporter_collector_unsupported_info',
      help: 'Always 1, for a collector that the site does not support, or whose data PrivateData hides.',
      labels: { reason: ({ detail = '' }) => detail },
      value: ({ state }) => (state === 'unsupported' ? 1 : undefined),
    },
    {
      name: 'slurm_exporter_collector_duration_seconds',
      help: 'How long the last run took.',
      value: ({ state, duration }) => (state === 'unsupported' ? undefined : duration),
    },
    {
      name: 'slurm_exporter_collector_last_success_timestamp_seconds',
      help: 'When the collector last succeeded. Absent if it never has.',
      value: ({ lastSuccess }) => lastSuccess,
    },
  ],
};

export const OMITTED_TABLE: Table<readonly [kind: string, jobs: number]> = {
  labels: { kind: ([kind]) => kind },
  metrics: [
    {
      name: 'slurm_exporter_omitted_jobs',
      help: 'Jobs without series of their own because of a --jobs.max-* cap. The aggregates still count them.',
      value: ([, jobs]) => jobs,
    },
  ],
};

export const EXPORTER_TABLE: Table<Snapshot> = {
  labels: {},
  metrics: [
    {
      name: 'slurm_exporter_usage_sweep_seconds',
      help: 'How long sstat needs to visit every job once.',
      value: ({ usage }) => usage?.sweepSeconds,
    },
    {
      name: 'slurm_exporter_usage_prometheus_up',
      help: 'Whether --usage.prometheus.url answered in the last cycle. At 0, sstat stands in for the node agents.',
      value: ({ usage }) => usage?.agents && Number(usage.agents.isUp),
    },
    {
      name: 'slurm_exporter_usage_prometheus_jobs',
      help: 'Running jobs whose usage came from node agents in the last cycle.',
      value: ({ usage }) => usage?.agents?.covered,
    },
    {
      name: 'slurm_exporter_build_info',
      help: 'Always 1.',
      labels: { version: () => VERSION, node_version: () => process.version },
      value: () => 1,
    },
    {
      name: 'slurm_exporter_slurm_info',
      help: "Always 1. From the cluster's configuration; it says how far memory readings can be trusted.",
      labels: {
        version: ({ site }) => site?.version ?? '',
        cluster_name: ({ site }) => site?.clusterName ?? '',
        memory_accounting: ({ site }) => site?.memoryAccounting ?? '',
        memory_enforced: ({ site }) => site?.memoryEnforced ?? '',
      },
      value: ({ site }) => (site ? 1 : undefined),
    },
  ],
};
