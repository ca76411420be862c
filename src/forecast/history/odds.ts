// The chance of a time-out: the share of time-outs among the runs that got as far as the job has. It starts from the
// site's share, and each closer likeness refines it.

import type { Run } from './run.js';
import type { Sample } from './sample.js';

/** The site's jobs are counted by the eighths of their limit that they reached. */
export const STAGES = 8;
/** The chance at the start and at the limit before anything is known, which weighs as much as `TRUST` jobs. */
const [AT_START, AT_LIMIT, TRUST] = [0.05, 0.6, 50];
const MEMORY = 1 - 1 / 20_000;
/**
 * Of jobs that start together, those that time out end last, so finished runs show too few of them. The odds are
 * multiplied to make up for that: by the first figure at the start, rising to the second at half the limit.
 */
const [LEAN_AT_START, LEAN] = [1.5, 3];

function stageOf(share: number): number {
  return Math.min(Math.floor(STAGES * share), STAGES - 1);
}

export class Odds {
  /** By stage, how many jobs reached it, and how many of those timed out. */
  readonly reached = new Float64Array(STAGES);
  readonly timedOut = new Float64Array(STAGES);

  learn({ elapsed, limit, ending }: Run): void {
    for (let stage = 0; limit > 0 && stage <= stageOf(elapsed / limit); stage++) {
      this.reached[stage] = MEMORY * (this.reached[stage] ?? 0) + 1;
      this.timedOut[stage] = MEMORY * (this.timedOut[stage] ?? 0) + Number(ending === 'timeout');
    }
  }

  /** For a job with a limit. */
  chanceOf({ levels, limit, elapsed, isGeneric }: Sample): number {
    const share = Math.min(elapsed / limit, 1);
    const [stage, prior] = [stageOf(share), AT_START + (AT_LIMIT - AT_START) * share ** 2];
    let chance = ((this.timedOut[stage] ?? 0) + TRUST * prior) / ((this.reached[stage] ?? 0) + TRUST);
    for (const { likeness, over, weight } of levels) {
      if (likeness === 'site' || (likeness === 'name' && isGeneric)) continue;
      // The wider estimate counts as one run.
      chance = (over + chance) / (weight + 1);
    }
    const lean = LEAN_AT_START + (LEAN - LEAN_AT_START) * Math.min(2 * share, 1);
    return (lean * chance) / (lean * chance + 1 - chance);
  }
}
