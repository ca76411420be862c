import { type Replayed, replay, SHARES } from './replay.js';
import type { TraceJob } from './trace.js';

function percent(part: number, whole: number): string {
  return whole === 0 ? '-' : ((100 * part) / whole).toFixed(1);
}

function scoreOf(rows: readonly Replayed[]): Record<string, string> {
  let [called, timedOut, right, covered, firm, firmAndRight, squares] = [0, 0, 0, 0, 0, 0, 0];
  const ratios: number[] = [];
  for (const { job, forecast } of rows) {
    if (!forecast) continue;
    const { probability = 0, low, high, isFirm } = forecast;
    const [isOver, took] = [Number(job.state === 'timeout'), Math.min(job.elapsed, job.timeLimit ?? Infinity)];
    timedOut += isOver;
    called += Number(probability >= 0.5);
    right += Number(probability >= 0.5) * isOver;
    firm += Number(isFirm);
    firmAndRight += Number(isFirm) * isOver;
    covered += Number(took >= low && took <= high);
    squares += (probability - isOver) ** 2;
    ratios.push(Math.max(high, 1) / Math.max(low, 1));
  }
  return {
    precision: percent(right, called),
    recall: percent(right, timedOut),
    F1: percent(2 * right, called + timedOut),
    Brier: (squares / ratios.length).toFixed(4),
    covered: percent(covered, ratios.length),
    'median high/low': ratios.sort((a, b) => a - b)[ratios.length >> 1]?.toFixed(1) ?? '-',
    'firm, right': `${firm}, ${percent(firmAndRight, firm)}`,
  };
}

/** By share of the limit. The first tenth of the jobs to start is left out, as there is little to learn from yet. */
export function score(jobs: readonly TraceJob[]): Record<string, Record<string, string>> {
  const warmUp = new Set(jobs.toSorted((a, b) => a.startTime - b.startTime).slice(0, jobs.length / 10));
  const rows = [...replay(jobs)].filter(({ job }) => !warmUp.has(job));
  return Object.fromEntries(SHARES.map((at) => [`at ${at}`, scoreOf(rows.filter(({ share }) => share === at))]));
}
