import { gunzipSync } from 'node:zlib';
import { childrenOf, download, procFile, startOnSimulatedCluster } from './daemon.js';
import { atMost, type Figure, short } from './figures.js';

/** A job's history has its full size after this many advances. */
const FULL_ROUNDS = 22;
/** Sizes are compared over these rounds, after the first. */
const COMPARED_ROUNDS = 2;
const TICKS_PER_SECOND = 100;

interface Cost {
  /** Seconds of CPU per interval, and peak MiB, over the compared rounds. */
  readonly cpu: number;
  readonly earlyPeak: number;
  readonly peak: number;
  readonly stall: number;
  readonly series: number;
}

/** Runs with the default intervals shortened alike to `interval` seconds, and is scraped once in each. */
async function costOf(size: number, interval: number, rounds: number): Promise<Cost> {
  const intervals = Object.entries({ jobs: 1, progress: 1, usage: 2, accounting: 2 });
  const daemon = await startOnSimulatedCluster(
    size,
    intervals.map(([name, times]) => `--collector.${name}.interval=${times * interval}s`),
  );
  const ticks = new Map<number, number>();
  let peak = 0;
  const sample = (): number => {
    let kib = 0;
    for (const { pid } of [daemon, ...childrenOf(daemon.pid, 'reader/main.js')]) {
      kib += Number(/^Pss: +(\d+)/m.exec(procFile(pid, 'smaps_rollup'))?.[1] ?? 0);
      const [user, system] = procFile(pid, 'stat').split(' ').slice(13, 15).map(Number);
      if (user !== undefined && system !== undefined) ticks.set(pid, user + system);
    }
    peak = Math.max(peak, kib / 1024);
    return [...ticks.values()].reduce((sum, each) => sum + each, 0) / TICKS_PER_SECOND;
  };
  const timer = setInterval(sample, 500);

  await daemon.ran('progress');
  const before = sample();
  let [cpu, earlyPeak] = [0, 0];
  let scraped: Buffer[] = [];
  for (let round = 1; round <= rounds; round++) {
    await daemon.ran('progress');
    if (round === COMPARED_ROUNDS) [cpu, earlyPeak] = [(sample() - before) / COMPARED_ROUNDS, peak];
    scraped = await download(daemon.url, 'gzip');
  }
  clearInterval(timer);
  const stall = await daemon.longestStall();
  await daemon.stop();

  const lines = gunzipSync(Buffer.concat(scraped)).toString('latin1').split('\n');
  const known = lines.filter((line) => line.startsWith('slurm_job_progress_ratio')).length;
  // A job that has just started has not written yet.
  if (known < 0.95 * size) throw new Error(`only ${known} of ${size} jobs show their progress`);
  return { cpu, earlyPeak, peak, stall, series: lines.filter((line) => /^\w/.test(line)).length };
}

function summary(size: number, { cpu, earlyPeak, series }: Cost): Figure {
  return {
    measure: `${short(size)} jobs: CPU per interval, memory, series`,
    measured: `${short(cpu)} s, ${short(earlyPeak)} MiB, ${short(series)}`,
  };
}

export async function* load(): AsyncGenerator<Figure> {
  yield atMost('Peak memory at 200 jobs', (await costOf(200, 1, FULL_ROUNDS)).peak, 110, ' MiB');
  yield summary(1000, await costOf(1000, 3, COMPARED_ROUNDS));
  const large = await costOf(10_000, 12, FULL_ROUNDS);
  yield summary(10_000, large);
  yield atMost('Peak memory at 10,000 jobs', large.peak, 250, ' MiB');
  yield {
    measure: 'Longest event-loop stall at 10,000 jobs, with an interval of 12 s',
    measured: `${short(large.stall)} ms`,
  };
  const huge = await costOf(100_000, 120, COMPARED_ROUNDS);
  yield summary(100_000, huge);
  yield atMost('CPU time from 10,000 to 100,000 jobs', huge.cpu / large.cpu, 12, '×');
  yield atMost('Memory from 10,000 to 100,000 jobs', huge.earlyPeak / large.earlyPeak, 12, '×');
}
