import { z } from 'zod';
import { historySchema } from '../../forecast/eta/schema.js';
import type { Timeline } from '../../model/progress.js';
import { SOURCE_NAMES, type SourceName } from '../../model/progress.js';
import type { StateFormat } from '../../runtime/state-file.js';
import { VERSION } from '../../util/version.js';

/** What a restart keeps of one attempt of a job. */
export interface StoredJob {
  readonly attempt: string;
  readonly source?: SourceName;
  readonly timeline?: Timeline;
  readonly inheritedComment?: string;
  readonly memo?: string;
}

const row: z.ZodType<StoredJob> = z.object({
  attempt: z.string(),
  source: z.enum(SOURCE_NAMES).optional(),
  timeline: z
    .object({
      series: z.string(),
      history: historySchema,
      fraction: z.number().min(0).max(1),
      advancedAt: z.number(),
      readAt: z.number(),
      origin: z.number(),
      isUntimed: z.boolean(),
    })
    .optional(),
  inheritedComment: z.string().optional(),
  memo: z.string().optional(),
});

export const PROGRESS_STATE: StateFormat<StoredJob> = {
  name: 'progress',
  version: 1,
  row,
  // A memo is a cache in the reader's own terms. Another release rebuilds it from the job's files.
  adopt: (job, writer) => (writer === VERSION ? job : { ...job, memo: undefined }),
};
