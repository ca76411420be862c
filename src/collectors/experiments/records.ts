import { isMapping } from '../../config/yaml-file.js';
import type { Experiment, Match, RecordStore } from '../../model/experiment.js';
import type { Job } from '../../model/job.js';
import { cut } from '../../util/text.js';

export const ID_FIELD = 'setup.slurm.id';
const FIELDS = {
  project: 'logbook.mongo_config.collection',
  issue: 'setup.git.issue_id',
  script: 'setup.script_id',
} as const;
export const PROJECTION: readonly string[] = [ID_FIELD, ...Object.values(FIELDS)];

const JOBS_PER_QUERY = 500;

function textAt(record: unknown, path: string): string {
  const value = path.split('.').reduce((inner, key) => (isMapping(inner) ? inner[key] : undefined), record);
  // An ObjectId, a Long and the like print as their value.
  const isScalar = typeof value === 'string' || Number.isFinite(value) || (isMapping(value) && '_bsontype' in value);
  return isScalar ? cut(String(value), 256) : '';
}

function experimentOf(record: unknown): Experiment {
  const project = textAt(record, FIELDS.project);
  const within = (path: string): string => project && textAt(record, path) && `${project}-${textAt(record, path)}`;
  return { project, mongoId: textAt(record, '_id'), gitIssueId: within(FIELDS.issue), scriptId: within(FIELDS.script) };
}

/** How a record may name the job, the best first: by its id, and then by its first step. */
function idsOf({ id, rawId }: Job): string[] {
  return [String(rawId), id, `${rawId}-0`, `${id}-0`];
}

/** Of two that fit alike, the newer wins: ObjectIds begin with their time, and Slurm uses its ids again. */
export function isBetter(match: Match, than: Match | undefined): boolean {
  return (
    !than || match.rank < than.rank || (match.rank === than.rank && match.experiment.mongoId > than.experiment.mongoId)
  );
}

/** The best record of each job, by the job's id. */
export async function matchRecords(
  store: RecordStore,
  jobs: readonly Job[],
  signal: AbortSignal,
): Promise<Map<string, Match>> {
  const matches = new Map<string, Match>();
  for (let start = 0; start < jobs.length; start += JOBS_PER_QUERY) {
    const batch = jobs.slice(start, start + JOBS_PER_QUERY);
    const named = new Map(batch.flatMap((job) => idsOf(job).map((id) => [id, job] as const)));
    for await (const record of store.find([...named.keys(), ...batch.map(({ rawId }) => rawId)], signal)) {
      const id = textAt(record, ID_FIELD);
      const job = named.get(id);
      if (!job) continue;
      const match = { experiment: experimentOf(record), rank: idsOf(job).indexOf(id) };
      if (isBetter(match, matches.get(job.id))) matches.set(job.id, match);
    }
  }
  return matches;
}
