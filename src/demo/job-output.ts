import { join } from 'node:path';
import { fractionAt, type Run } from './cluster.js';

const STEPS = 200_000;

/** The files that a run has at this time: content by path. */
export function filesOf(run: Run, now: number): Record<string, string> {
  const fraction = fractionAt(run, now);
  const done = Math.floor(fraction * STEPS);
  const progressFile = join(run.workDir, `slurm-${run.rawId}.progress`);
  switch (run.story.reports) {
    case 'count':
      return { [progressFile]: `${done}/${STEPS}\n` };
    case 'percent':
      return { [progressFile]: `${(100 * fraction).toFixed(4)}%\n` };
    case 'json':
      return { [progressFile]: JSON.stringify({ done, total: STEPS, resumable: run.story.resumable }) };
    case 'comment':
    case 'none':
      return {};
  }
}
