import type { Table } from '../../prometheus/table.js';
import type { PendingTotal, QueueTotal } from './totals.js';

export const QUEUE_TABLE: Table<QueueTotal> = {
  labels: {
    state: ({ state }) => state,
    partition: ({ partition }) => partition,
    account: ({ account }) => account,
    user: ({ user }) => user,
  },
  metrics: [
    {
      name: 'slurm_queue_jobs',
      help: 'Jobs in the queue. Each array task counts; a job pending in several partitions counts in the first.',
      value: ({ jobs }) => jobs,
    },
    { name: 'slurm_queue_cpus', help: 'CPUs that these jobs hold or ask for.', value: ({ cpus }) => cpus },
    {
      name: 'slurm_queue_gpus',
      help: "GPUs that these jobs hold or ask for. Absent where one job's number is not known.",
      value: ({ gpus }) => gpus,
    },
    {
      name: 'slurm_queue_memory_bytes',
      help: 'Memory that these jobs hold or ask for.',
      value: ({ memory }) => memory,
    },
  ],
};

export const PENDING_TABLE: Table<PendingTotal> = {
  labels: { partition: ({ partition }) => partition, reason: ({ reason }) => reason },
  metrics: [
    {
      name: 'slurm_queue_pending_jobs',
      help: "Pending jobs, by why they wait. Where an array's tasks differ, all count under a comma list of their reasons.",
      value: ({ jobs }) => jobs,
    },
    {
      name: 'slurm_queue_pending_min_gpus',
      help: 'The fewest GPUs that one of the GPU jobs among them asks for. Absent without such a job.',
      value: ({ minGpus }) => minGpus,
    },
  ],
};
