/** What is asked each cycle, with what each query must return. */
export const QUERY_HELP = {
  memory: 'bytes without page cache, for each job and node',
  time: 'the Unix time of that sample, for each job and node',
  'memory-ratio': "memory as a share of the job's limit on a node",
  cpu: 'CPU seconds since the job started, for each job and node',
  'gpu-utilization': 'utilisation from 0 to 1, for each job and GPU',
  'gpu-memory': 'bytes of GPU memory, for each job and GPU',
  'gpu-time': 'the Unix time of those GPU samples',
} as const;

export type QueryName = keyof typeof QUERY_HELP;

export interface Preset {
  /** The label that holds the job's raw id, or its SLUID. */
  readonly jobLabel: string;
  /** PromQL, in which `$selector` stands for the site's label matchers. */
  readonly queries: Readonly<Record<QueryName, string>>;
}

/** A job's series of one node. `max` drops the other labels, and the copy that a second Prometheus replica holds. */
function perNode(labels: string): (series: string) => string {
  return (series) => `max by (${labels}) (${series})`;
}

/** Only for jobs on several nodes, which keeps the answer short. */
function fullestNode(jobLabel: string, used: string, limit: string): string {
  return `max by (${jobLabel}) (${used} / (${limit} > 0)) and count by (${jobLabel}) (${used}) > 1`;
}

/** github.com/ceems-dev/ceems. It only says which job has which GPU; their use comes from NVIDIA's dcgm-exporter. */
function ceems(): Preset {
  const node = perNode('uuid, instance, cgrouphostname');
  const unit = (name: string): string => `ceems_compute_unit_${name}{manager="slurm",$selector}`;
  const memory = node(unit('memory_rss_bytes'));
  // CEEMS has sites rename DCGM's labels when they are scraped. This works whether they did or not.
  const renamed = (series: string): string =>
    `label_replace(label_replace(${series}, "gpuuuid", "$1", "UUID", "(.+)"), "gpuiid", "$1", "GPU_I_ID", "(.+)")`;
  // The flag is below 1 on a GPU that jobs share, whose use is no one job's.
  const owned = `max by (uuid, gpuuuid, gpuiid) (${unit('gpu_index_flag')} == 1)`;
  const ofJob = (series: string): string =>
    `max by (gpuuuid, gpuiid) (${renamed(series)}) * on (gpuuuid, gpuiid) group_right () ${owned}`;
  return {
    jobLabel: 'uuid',
    queries: {
      memory,
      time: node(`timestamp(${unit('memory_rss_bytes')})`),
      'memory-ratio': fullestNode('uuid', memory, node(unit('memory_total_bytes'))),
      cpu: `${node(unit('cpu_user_seconds_total'))} + ${node(unit('cpu_system_seconds_total'))}`,
      // A MIG instance has only the second.
      'gpu-utilization': ofJob('DCGM_FI_DEV_GPU_UTIL{$selector} / 100 or DCGM_FI_PROF_GR_ENGINE_ACTIVE{$selector}'),
      'gpu-memory': ofJob('DCGM_FI_DEV_FB_USED{$selector} * 2 ^ 20'),
      'gpu-time': ofJob('timestamp(DCGM_FI_DEV_FB_USED{$selector})'),
    },
  };
}

/** github.com/plazonic/cgroup_exporter and nvidia_gpu_prometheus_exporter, which Princeton's Jobstats reads. */
function jobstats(): Preset {
  const node = perNode('jobid, instance');
  // Steps and tasks can have series of their own, which the job's already includes.
  const cgroup = (name: string): string => `cgroup_${name}{jobid!="",step="",task="",$selector}`;
  const card = (name: string): string => `nvidia_gpu_${name}{jobid!="",$selector}`;
  const gpu = (series: string): string => `max by (jobid, uuid, GPU_I_ID) (${series})`;
  const rss = node(cgroup('memory_rss_bytes'));
  // Older releases have no series for shared memory.
  const memory = `(${rss} + ${node(cgroup('memory_shmem_bytes'))} or ${rss})`;
  return {
    jobLabel: 'jobid',
    queries: {
      memory,
      time: node(`timestamp(${cgroup('memory_rss_bytes')})`),
      'memory-ratio': fullestNode('jobid', memory, node(cgroup('memory_total_bytes'))),
      cpu: node(cgroup('cpu_total_seconds')),
      // A MIG instance has only the second, which runs from 0 to 1 in spite of its name.
      'gpu-utilization': gpu(`${card('duty_cycle')} / 100 or ${card('graphics_util_percent')}`),
      'gpu-memory': gpu(card('memory_used_bytes')),
      'gpu-time': gpu(`timestamp(${card('memory_used_bytes')})`),
    },
  };
}

/** github.com/guilbaults/slurm-job-exporter. */
function slurmJobExporter(): Preset {
  const node = perNode('slurmjobid, instance');
  const job = (name: string): string => `slurm_job_${name}{$selector}`;
  const gpu = (series: string): string => `max by (slurmjobid, instance, gpu) (${series})`;
  const memory = node(job('memory_rss'));
  const cores = `max by (slurmjobid, instance, core) (${job('core_usage_total')})`;
  return {
    jobLabel: 'slurmjobid',
    queries: {
      memory,
      time: node(`timestamp(${job('memory_rss')})`),
      'memory-ratio': fullestNode('slurmjobid', memory, node(job('memory_limit'))),
      // It counts nanoseconds.
      cpu: `sum by (slurmjobid, instance) (${cores}) / 1e9`,
      'gpu-utilization': `${gpu(job('utilization_gpu'))} / 100`,
      'gpu-memory': gpu(job('memory_usage_gpu')),
      'gpu-time': gpu(`timestamp(${job('memory_usage_gpu')})`),
    },
  };
}

export const PRESETS: Readonly<Record<'ceems' | 'jobstats' | 'slurm-job-exporter', Preset>> = {
  ceems: ceems(),
  jobstats: jobstats(),
  'slurm-job-exporter': slurmJobExporter(),
};
