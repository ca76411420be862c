import { z } from 'zod';
import { STAGES } from './odds.js';
import { TALLIES } from './ranges.js';
import { ENDING } from './run.js';

const amount = z.number().nonnegative();

/** Name stem, limit, CPUs, memory, ending, end time, elapsed and peak. */
const RUN = z.tuple([z.string(), amount, amount, amount, ENDING, amount, amount, amount]);

/** One row of a stored `History`. */
export const HISTORY_ROW = z.object({
  learnt: z
    .object({
      jobs: amount,
      reached: z.array(amount).length(STAGES),
      timedOut: z.array(amount).length(STAGES),
      tallies: z.array(amount).length(TALLIES),
    })
    .optional(),
  user: z.tuple([z.string(), z.array(RUN)]).optional(),
  array: z.tuple([z.string(), z.object({ completed: z.array(amount), timedOut: z.array(amount) })]).optional(),
});

export type HistoryRow = z.infer<typeof HISTORY_ROW>;
