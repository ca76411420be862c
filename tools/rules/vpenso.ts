// Recording rules that give the names, labels and units of vpenso/prometheus-slurm-exporter. See docs/migration.md.

import { EXPORTER, lines, NODE } from './promql.js';

type Rule = readonly [record: string, expr: string];

const MIB = 2 ** 20;
const STATUS = 'slurm_node:status:info';

function total(expression: string, ...labels: readonly string[]): string {
  return `sum by (${[EXPORTER, ...labels].join(', ')}) (${expression})`;
}

/** 0 where there is none, but only while the collector works. */
function orZero(expression: string, collector: string): string {
  return `${total(expression)} or 0 * ${total(`slurm_exporter_collector_success{collector="${collector}"} == 1`)}`;
}

const flagged = (flag: string): string => `slurm_node_flag{flag="${flag}"}`;
const inState = (states: string): string => `slurm_node_state{state=~"${states}"}`;
const BUSY = `(${inState('allocated|mixed')} or ${flagged('completing')})`;

/** sinfo's one word for a node's state and flags. The first that fits counts; without any, it is the base state. */
const STATUSES: readonly (readonly [status: string, nodes: string])[] = [
  ['draining', `${flagged('drain')} and on (${NODE}) ${BUSY}`],
  ['drained', flagged('drain')],
  ['maint', `${flagged('maintenance')} unless on (${NODE}) ${inState('allocated|mixed|down')}`],
  ['failing', `${flagged('fail')} and on (${NODE}) ${BUSY}`],
  ['fail', flagged('fail')],
  ['completing', `${flagged('completing')} unless on (${NODE}) ${inState('allocated|down')}`],
  ['reserved', `${flagged('reserved')} and on (${NODE}) ${inState('idle')}`],
  ['planned', `${flagged('planned')} and on (${NODE}) ${inState('idle')}`],
];

const STATUS_RULE: Rule = [
  STATUS,
  lines(
    `group by (${NODE}, status) (`,
    ...STATUSES.map(([status, nodes]) => `  label_replace(${nodes}, "status", "${status}", "", "") or on (${NODE})`),
    // A state that has just changed can linger beside the new one, and a second status would fail the joins.
    `  label_replace(topk by (${NODE}) (1, timestamp(slurm_node_state)), "status", "$1", "state", "(.*)")`,
    ')',
  ),
];

const USES = {
  alloc: '{use="allocated"}',
  idle: '{use="idle"}',
  other: '{use="unavailable"}',
  total: '',
} as const;

const ofNode = (selector: string): string => `${total(selector, 'node')} * on (${NODE}) group_left (status) ${STATUS}`;
const [GPUS, GPUS_ALLOCATED] = ['slurm_node_gpus', `slurm_node_gpus${USES.alloc}`];

const NODE_RULES: readonly Rule[] = [
  STATUS_RULE,
  // Each name ends in the first letters of the statuses that it counts, but for resv.
  ...['alloc', 'comp', 'down', 'drain', 'err', 'fail', 'idle', 'maint', 'mix', 'resv'].map(
    (name): Rule => [`slurm_nodes_${name}`, orZero(`${STATUS}{status=~"${name.replace('resv', 'res')}.*"}`, 'nodes')],
  ),
  ...Object.entries(USES).flatMap(([name, use]): Rule[] => [
    [`slurm_cpus_${name}`, total(`slurm_node_cpus${use}`)],
    [`slurm_node_cpu_${name}`, ofNode(`slurm_node_cpus${use}`)],
    [
      `slurm_partition_cpus_${name.replace('alloc', 'allocated')}`,
      `${total(`slurm_partition_cpus${use}`, 'partition')} > 0`,
    ],
  ]),
  ['slurm_node_mem_alloc', `${ofNode(`slurm_node_memory_bytes${USES.alloc}`)} / ${MIB}`],
  ['slurm_node_mem_total', `${ofNode('slurm_node_memory_bytes')} / ${MIB}`],
  ['slurm_gpus_alloc', total(GPUS_ALLOCATED)],
  // There, a GPU on a node that is down counts as idle.
  ['slurm_gpus_idle', total(`${GPUS}{use!="allocated"}`)],
  ['slurm_gpus_total', total(GPUS)],
  ['slurm_gpus_utilization', `${total(GPUS_ALLOCATED)} / (${total(GPUS)} > 0)`],
];

const queued = (state: string): string => `slurm_queue_jobs{state="${state}"}`;

const JOB_RULES: readonly Rule[] = [
  ...['pending', 'running', 'suspended', 'completing', 'configuring'].map(
    (state): Rule => [`slurm_queue_${state}`, orZero(queued(state), 'jobs')],
  ),
  ['slurm_queue_pending_dependency', orZero('slurm_queue_pending_jobs{reason="Dependency"}', 'jobs')],
  // squeue lists a job for MinJobAge after its end, which is five minutes by default.
  ...['cancelled', 'completed', 'failed', 'timeout', 'preempted', 'node_fail'].map(
    (state): Rule => [
      `slurm_queue_${state}`,
      `round(${orZero(`increase(slurm_accounting_jobs_total{state="${state}"}[5m])`, 'accounting')})`,
    ],
  ),
  ['slurm_partition_jobs_pending', total(queued('pending'), 'partition')],
  ...['account', 'user'].flatMap((holder): Rule[] => [
    ...['pending', 'running', 'suspended'].map(
      (state): Rule => [`slurm_${holder}_jobs_${state}`, total(queued(state), holder)],
    ),
    [`slurm_${holder}_cpus_running`, total('slurm_queue_cpus{state="running"}', holder)],
  ]),
  ['slurm_account_fairshare', total('slurm_share_fairshare_ratio{user=""}', 'account')],
];

/** slurm_scheduler_threads needs no rule: it has the same name and meaning. */
const SCHEDULER_RULES: readonly Rule[] = Object.entries({
  queue_size: 'slurm_scheduler_agent_queue_length',
  dbd_queue_size: 'slurm_scheduler_dbd_queue_length',
  ...Object.fromEntries(
    ['last_cycle', 'mean_cycle', 'backfill_last_cycle', 'backfill_mean_cycle'].map((name) => [
      name,
      `round(1e6 * slurm_scheduler_${name}_seconds)`,
    ]),
  ),
  cycle_per_minute: '60 * rate(slurm_scheduler_cycles_total[10m])',
  backfill_depth_mean: 'slurm_scheduler_backfill_mean_depth',
  backfilled_jobs_since_start_total: 'slurm_scheduler_backfilled_jobs_total',
  backfilled_jobs_since_cycle_total: 'slurm_scheduler_backfilled_jobs_total',
  backfilled_heterogeneous_total: 'slurm_scheduler_backfilled_components_total',
}).map(([name, expr]) => [`slurm_scheduler_${name}`, expr]);

export const VPENSO_GROUPS = [
  {
    name: 'slurm-vpenso-names',
    rules: [...NODE_RULES, ...JOB_RULES, ...SCHEDULER_RULES].map(([record, expr]) => ({ record, expr })),
  },
] as const;
