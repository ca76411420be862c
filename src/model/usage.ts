import type { Job } from './job.js';

/** A whole job's use, over all its steps, tasks and nodes. */
export interface Usage {
  /** Unix time. */
  readonly timestamp: number;
  /** Steady time. */
  readonly sampledAt: number;
  readonly memoryUsed: number | undefined;
  readonly memoryPeak: number | undefined;
  readonly memoryTaskPeak: number | undefined;
  readonly cpuSeconds: number | undefined;
  readonly cpuUtilization: number | undefined;
  readonly gpuUtilization: number | undefined;
  readonly gpuMemory: number | undefined;
}

/** The share of its memory that the job uses. Slurm enforces it per node, and one task alone can fill one. */
export function memoryPressure({ memory, nodes }: Job, usage: Usage | undefined): number {
  if (!memory || !usage) return 0;
  const fullestNode = nodes && nodes > 1 ? Math.min(usage.memoryTaskPeak ?? 0, usage.memoryUsed ?? 0) * nodes : 0;
  return Math.max(usage.memoryUsed ?? 0, fullestNode) / memory;
}
