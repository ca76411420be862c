import { collector, GIB, type Labels, type Series, slurm, switchAt } from './series.js';

export interface RecordingCase {
  readonly title: string;
  readonly series: readonly Series[];
  /** By name, all its samples at minute 10, without the target's labels. */
  readonly gives: Readonly<Record<string, number | readonly (readonly [Labels, number])[]>>;
}

function byUse(name: string, labels: Labels, amounts: readonly number[]): Series[] {
  return ['allocated', 'idle', 'unavailable'].map((use, index) => slurm(name, amounts[index], { ...labels, use }));
}

/** From sinfo's StateComplete. */
function node(name: string, states: string): Series[] {
  const [state = '', ...flags] = states.split('+');
  return [
    slurm('node_state', 1, { node: name, state }),
    ...flags.map((flag) => slurm('node_flag', 1, { node: name, flag })),
  ];
}

const STATES = [
  ...['idle', 'idle+not_responding', 'idle+planned', 'allocated', 'allocated+completing', 'mixed+maintenance+reserved'],
  ...['mixed+drain', 'idle+drain', 'down+drain', 'down+maintenance', 'idle+maintenance+reserved', 'idle+reserved'],
  ...['idle+completing', 'idle+fail', 'allocated+fail'],
];

const [N1, N2] = [
  { node: 'n1', status: 'mixed' },
  { node: 'n2', status: 'drained' },
];
const both = (first: number, second: number): [Labels, number][] => [
  [N1, first],
  [N2, second],
];

function jobs(state: string, user: string, count: number): Series[] {
  const labels = { state, user, account: 'vision', partition: 'gpu' };
  return [slurm('queue_jobs', count, labels), slurm('queue_cpus', 8 * count, labels)];
}

const [ACCOUNT, GPU, USER1, USER2] = [
  { account: 'vision' },
  { partition: 'gpu' },
  { user: 'user1' },
  { user: 'user2' },
];

function prefixed(prefix: string, gives: RecordingCase['gives']): RecordingCase['gives'] {
  return Object.fromEntries(Object.entries(gives).map(([name, samples]) => [`${prefix}_${name}`, samples]));
}

export const VPENSO_CASES: readonly RecordingCase[] = [
  {
    title: 'each node counts under one status',
    series: [collector('nodes', 1), ...STATES.flatMap((states, index) => node(`n${index}`, states))],
    gives: prefixed('slurm_nodes', {
      alloc: 2,
      comp: 1,
      down: 1,
      drain: 3,
      err: 0,
      fail: 2,
      idle: 2,
      maint: 1,
      mix: 1,
      resv: 1,
    }),
  },
  {
    title: 'CPUs, GPUs, and memory in MiB',
    series: [
      ...node('n1', 'mixed'),
      ...node('n2', 'idle+drain'),
      ...byUse('node_cpus', { node: 'n1' }, [6, 10, 0]),
      ...byUse('node_cpus', { node: 'n2' }, [0, 0, 32]),
      ...byUse('node_memory_bytes', { node: 'n1' }, [GIB, 3 * GIB, 0]),
      ...byUse('node_gpus', { node: 'n1', type: 'a100' }, [2, 2, 0]),
      ...byUse('node_gpus', { node: 'n2', type: 'h100' }, [0, 0, 4]),
      ...byUse('partition_cpus', GPU, [6, 10, 32]),
      ...byUse('partition_cpus', { partition: 'empty' }, [0, 0, 0]),
    ],
    gives: {
      ...prefixed('slurm_cpus', { alloc: 6, idle: 10, other: 32, total: 48 }),
      ...prefixed('slurm_gpus', { alloc: 2, idle: 6, total: 8, utilization: 0.25 }),
      ...prefixed('slurm_node_cpu', { alloc: both(6, 0), idle: both(10, 0), other: both(0, 32), total: both(16, 32) }),
      ...prefixed('slurm_node_mem', { alloc: [[N1, 1024]], total: [[N1, 4096]] }),
      ...prefixed('slurm_partition_cpus', {
        allocated: [[GPU, 6]],
        idle: [[GPU, 10]],
        other: [[GPU, 32]],
        total: [[GPU, 48]],
      }),
    },
  },
  {
    title: 'jobs, by state, account and user',
    series: [
      ...['jobs', 'accounting'].map((name) => collector(name, 1)),
      ...[...jobs('pending', 'user1', 5), ...jobs('pending', 'user2', 2)],
      ...[...jobs('running', 'user1', 3), ...jobs('suspended', 'user2', 1), ...jobs('completing', 'user2', 4)],
      slurm('queue_pending_jobs', 4, { ...GPU, reason: 'Dependency' }),
      slurm('queue_pending_jobs', 3, { ...GPU, reason: 'DependencyNeverSatisfied' }),
      slurm('accounting_jobs_total', (minute) => 2 * minute, { ...GPU, ...ACCOUNT, state: 'completed' }),
      slurm('accounting_jobs_total', switchAt(2, 0, 9), { ...GPU, ...ACCOUNT, state: 'failed' }),
      slurm('share_fairshare_ratio', 0.5, ACCOUNT),
      slurm('share_fairshare_ratio', 0.25, { ...ACCOUNT, ...USER1 }),
    ],
    gives: {
      ...prefixed('slurm_queue', {
        pending: 7,
        pending_dependency: 4,
        running: 3,
        suspended: 1,
        completing: 4,
        configuring: 0,
      }),
      ...prefixed('slurm_queue', { completed: 10, failed: 0, cancelled: 0, timeout: 0, preempted: 0, node_fail: 0 }),
      slurm_partition_jobs_pending: [[GPU, 7]],
      ...prefixed('slurm_account_jobs', {
        pending: [[ACCOUNT, 7]],
        running: [[ACCOUNT, 3]],
        suspended: [[ACCOUNT, 1]],
      }),
      ...prefixed('slurm_account', { cpus_running: [[ACCOUNT, 24]], fairshare: [[ACCOUNT, 0.5]] }),
      ...prefixed('slurm_user', {
        jobs_running: [[USER1, 3]],
        jobs_suspended: [[USER2, 1]],
        cpus_running: [[USER1, 24]],
      }),
      slurm_user_jobs_pending: [
        [USER1, 5],
        [USER2, 2],
      ],
    },
  },
  {
    title: "the scheduler's times are in microseconds, and its queue is the agents'",
    series: Object.entries({
      ...{ agent_queue_length: 3, queue_length: 900, dbd_queue_length: 4, backfill_mean_depth: 44 },
      ...{ last_cycle_seconds: 0.029761, mean_cycle_seconds: 0.02 },
      ...{ backfill_last_cycle_seconds: 2.232102, backfill_mean_cycle_seconds: 1.5 },
      ...{ cycles_total: (minute: number) => 30 * minute, backfilled_jobs_total: 69, backfilled_components_total: 2 },
    }).map(([name, values]) => slurm(`scheduler_${name}`, values)),
    gives: prefixed('slurm_scheduler', {
      ...{ queue_size: 3, dbd_queue_size: 4, backfill_depth_mean: 44, cycle_per_minute: 30 },
      ...{ last_cycle: 29_761, mean_cycle: 20_000, backfill_last_cycle: 2_232_102, backfill_mean_cycle: 1_500_000 },
      ...prefixed('backfilled', { jobs_since_start_total: 69, jobs_since_cycle_total: 69, heterogeneous_total: 2 }),
    }),
  },
  {
    title: 'an outage gives no zeros',
    series: ['jobs', 'nodes', 'accounting'].map((name) => collector(name, 0)),
    gives: { slurm_nodes_down: [], slurm_queue_pending: [], slurm_queue_failed: [], slurm_cpus_total: [] },
  },
];
