import { z } from 'zod';
import { FEATURES } from './odds.js';
import { ENDING } from './run.js';

const amount = z.number().nonnegative();

/** Name stem, limit, CPUs, memory, submit time, ending, end time, elapsed and peak. */
const RUN = z.tuple([z.string(), amount, amount, amount, amount, ENDING, amount, amount, amount]);

/** One row of a stored `History`. */
export const HISTORY_ROW = z.object({
  learnt: z
    .object({
      jobs: amount,
      weights: z.array(z.number()).length(FEATURES),
      squares: z.array(amount).length(FEATURES),
      masses: z.array(amount).length(2),
    })
    .optional(),
  user: z.tuple([z.string(), z.array(RUN)]).optional(),
  array: z.tuple([z.string(), z.object({ completed: z.array(amount), timedOut: z.array(amount) })]).optional(),
});

export type HistoryRow = z.infer<typeof HISTORY_ROW>;
