import type { Job } from '../../model/job.js';
import type { Usage } from '../../model/usage.js';
import type { StepUsage } from '../../slurm/sstat.js';
import { maxKnown, sumKnown } from '../../util/collections.js';

/** Steps remembered one by one. A job may run millions, so older ones become a single sum. */
const REMEMBERED_STEPS = 64;
/** Slurm reports CPU time in whole seconds, so a shorter window would be mostly rounding. */
export const SHORTEST_CPU_WINDOW = 10;

/** Adds up one job's samples. sstat forgets a step when it ends; the peaks and the CPU time here do not. */
export class UsageLedger {
  latest: Usage | undefined;
  readonly #cpuOfStep = new Map<string, number>();
  #cpuOfOldSteps: number | undefined;
  #window: { readonly at: number; readonly cpuSeconds: number; readonly steps: readonly string[] } | undefined;

  record(job: Job, steps: ReadonlyMap<string, StepUsage>, timestamp: number, sampledAt: number): void {
    const all = (field: keyof StepUsage): (number | undefined)[] => [...steps.values()].map((step) => step[field]);
    const memoryUsed = sumKnown(all('memory'));
    if (memoryUsed === undefined && sumKnown(all('cpuSeconds')) === undefined) return;
    const memoryTaskPeak = maxKnown([this.latest?.memoryTaskPeak, ...all('taskPeak')]);
    const cpuSeconds = this.#addCpu(steps);
    const gpuPercent = sumKnown(all('gpuPercent'));
    this.latest = {
      source: 'sstat',
      timestamp,
      sampledAt,
      memoryUsed,
      memoryPeak: maxKnown([this.latest?.memoryPeak, memoryUsed, memoryTaskPeak]),
      memoryTaskPeak,
      fullestNode: undefined,
      cpuSeconds,
      cpuUtilization: this.#cpuUtilization(job, steps, cpuSeconds, sampledAt),
      // Where GPU use is gathered, jobs without a GPU report zeros.
      gpuUtilization: job.gpus && gpuPercent !== undefined ? Math.min(gpuPercent / 100 / job.gpus, 1) : undefined,
      gpuMemory: job.gpus === 0 ? undefined : sumKnown(all('gpuMemory')),
    };
  }

  /** The job is not running, so the time until its next sample must not count as idle. */
  pause(): void {
    this.#window = undefined;
  }

  #addCpu(steps: ReadonlyMap<string, StepUsage>): number | undefined {
    for (const [name, { cpuSeconds }] of steps) {
      if (cpuSeconds !== undefined) this.#cpuOfStep.set(name, Math.max(cpuSeconds, this.#cpuOfStep.get(name) ?? 0));
    }
    for (const [name, cpuSeconds] of this.#cpuOfStep) {
      if (this.#cpuOfStep.size <= steps.size + REMEMBERED_STEPS) break;
      if (steps.has(name)) continue;
      this.#cpuOfOldSteps = sumKnown([this.#cpuOfOldSteps, cpuSeconds]);
      this.#cpuOfStep.delete(name);
    }
    return sumKnown([this.#cpuOfOldSteps, ...this.#cpuOfStep.values()]);
  }

  #cpuUtilization(
    job: Job,
    steps: ReadonlyMap<string, StepUsage>,
    cpuSeconds: number | undefined,
    at: number,
  ): number | undefined {
    const window = this.#window;
    if (cpuSeconds === undefined || !job.cpus) return undefined;
    if (window && at - window.at < SHORTEST_CPU_WINDOW) return this.latest?.cpuUtilization;
    this.#window = { at, cpuSeconds, steps: [...steps.keys()] };
    // What a step used between its last sample and its end is not known.
    if (!window?.steps.every((name) => steps.has(name))) return undefined;
    return (cpuSeconds - window.cpuSeconds) / (at - window.at) / job.cpus;
  }
}
