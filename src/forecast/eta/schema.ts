import { z } from 'zod';
import type { History, Milestones, Shape } from '../../model/eta-history.js';
import { PARTS } from './shape.js';
import { MAX_SPANS } from './spans.js';

const amount = z.number().nonnegative();
const positive = z.number().positive();
const fraction = z.number().min(0).max(1);
const series = z.array(positive).max(MAX_SPANS);

const pace = z
  .strictObject({
    seconds: series,
    gains: series,
    newest: z.strictObject({ seconds: positive, gain: positive }),
    count: z.int().positive(),
    noise: positive,
    stride: positive,
    pauses: z.tuple([z.number(), amount, amount]),
    detour: z.tuple([amount, amount]),
    patience: amount,
  })
  .refine(({ seconds, gains }) => seconds.length === gains.length, 'seconds and gains differ in length');

export const historySchema: z.ZodType<History> = z.strictObject({
  fraction,
  at: amount,
  advancedAt: amount,
  mark: z.tuple([amount, fraction]),
  anchored: z.boolean(),
  // A jump to the resume point can take no time.
  opening: z.strictObject({ seconds: amount, gain: positive }).optional(),
  pace: pace.optional(),
  gaps: z.tuple([amount, amount, amount]),
  outlook: z.tuple([amount, amount]).optional(),
});

export const milestonesSchema: z.ZodType<Milestones> = z.strictObject({
  first: z.int().min(0).max(PARTS),
  times: z.array(amount).max(PARTS + 1),
});

export const shapeSchema: z.ZodType<Shape> = z.array(fraction).length(PARTS + 1);
