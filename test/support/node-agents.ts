// What each kind of node agent prints for one job on one node.
// `use` has id, memory, cache, limit (bytes), cpu (seconds) and gpus, each with uuid, percent, memory and perhaps mig.

const MIB = 2 ** 20;

function ceems({ id, memory, cache, limit, cpu, gpus }) {
  const unit = (name, value, more = '') =>
    `ceems_compute_unit_${name}{cgrouphostname="",hostname="n",manager="slurm",uuid="${id}"${more}} ${value}`;
  return [
    unit('memory_rss_bytes', memory),
    unit('memory_used_bytes', memory + cache),
    unit('memory_total_bytes', limit),
    unit('cpu_user_seconds_total', 0.75 * cpu),
    unit('cpu_system_seconds_total', 0.25 * cpu),
    ...gpus.flatMap(({ uuid, percent, memory, mig = '' }) => {
      const dcgm = (name, value) => `DCGM_FI_${name}{UUID="${uuid}",GPU_I_ID="${mig}"} ${value}`;
      return [
        unit('gpu_index_flag', 1, `,gpuuuid="${uuid}",gpuiid="${mig}"`),
        mig ? dcgm('PROF_GR_ENGINE_ACTIVE', percent / 100) : dcgm('DEV_GPU_UTIL', percent),
        dcgm('DEV_FB_USED', memory / MIB),
      ];
    }),
  ];
}

function jobstats({ id, sluid, memory, cache, limit, cpu, gpus }) {
  const cgroup = (name, value, step = '') => `cgroup_${name}{jobid="${sluid ?? id}",step="${step}",task=""} ${value}`;
  const shared = id % 2 === 0 ? MIB : 0;
  return [
    cgroup('memory_rss_bytes', memory - shared),
    shared ? cgroup('memory_shmem_bytes', shared) : cgroup('memory_rss_bytes', 2 * memory, 'batch'),
    cgroup('memory_used_bytes', memory + cache),
    cgroup('memory_total_bytes', limit),
    cgroup('cpu_total_seconds', cpu),
    ...gpus.flatMap(({ uuid, percent, memory, mig = '' }) => {
      const card = (name, value) => `nvidia_gpu_${name}{uuid="${uuid}",GPU_I_ID="${mig}",jobid="${id}"} ${value}`;
      const busy = mig ? card('graphics_util_percent', percent / 100) : card('duty_cycle', percent);
      return [busy, card('memory_used_bytes', memory)];
    }),
  ];
}

function slurmJobExporter({ id, memory, cache, limit, cpu, gpus }) {
  const job = (name, value, more = '') =>
    `slurm_job_${name}{user="u",account="lab",slurmjobid="${id}"${more}} ${value}`;
  return [
    job('memory_rss', memory),
    job('memory_usage', memory + cache),
    job('memory_limit', limit),
    ...[0, 1].map((core) => job('core_usage_total', (cpu / 2) * 1e9, `,core="${core}"`)),
    ...gpus.flatMap(({ percent, memory }, index) => [
      job('utilization_gpu', percent, `,gpu="${index}"`),
      job('memory_usage_gpu', memory, `,gpu="${index}"`),
    ]),
  ];
}

export const NODE_AGENTS = { ceems, jobstats, 'slurm-job-exporter': slurmJobExporter };
