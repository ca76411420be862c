import { OUTCOMES } from '../../model/outcomes.js';
import type { ProgressRound, Snapshot } from '../../model/snapshot.js';
import { reportingLine } from '../../progress/reporting-line.js';
import { type CheckLine, type Deps, defineCollector } from '../../runtime/collector.js';
import { groupBy } from '../../util/collections.js';
import { plural } from '../../util/format.js';
import { bytesToText } from '../../util/text.js';
import { ProgressCollector } from './collector.js';
import { PROGRESS_SETTINGS } from './settings.js';

function check(
  progress: ProgressRound | undefined,
  snapshot: Snapshot,
  { config }: Pick<Deps<typeof PROGRESS_SETTINGS>, 'config'>,
): CheckLine[] {
  const jobs = (snapshot.jobs?.list ?? []).flatMap((job) => {
    const known = progress?.jobs.get(job.attempt);
    return known && job.phase === 'running' ? [{ id: job.id, ...known }] : [];
  });
  if (jobs.length === 0) return [{ level: 'ok', text: 'no job is running, so there was nothing to read' }];
  const reporting = jobs.filter(({ fraction }) => fraction !== undefined).length;
  const text = `progress is known for ${reporting} of ${plural(jobs.length, 'running job')}`;
  const lines: CheckLine[] = [
    reporting > 0
      ? { level: 'ok', text }
      : {
          level: 'warn',
          text,
          fix: `see that this host mounts the jobs' directories, or add this to a job script: ${reportingLine(config['progress.file'][0])}`,
        },
  ];
  for (const [outcome, alike] of groupBy(jobs, ({ problem }) => problem?.outcome)) {
    const [first] = alike;
    if (outcome === undefined || !first) continue;
    const place = bytesToText(first.problem?.path ?? 'its comment');
    lines.push({
      level: 'warn',
      text: `${plural(alike.length, 'job')}, such as ${first.id} (${place}): ${OUTCOMES[outcome]}`,
    });
  }
  return lines;
}

export const progress = defineCollector({
  name: 'progress',
  schedule: { help: "Read each running job's completed fraction", interval: '30s', demoInterval: '2s' },
  settings: PROGRESS_SETTINGS,
  needsJobs: true,
  describesJobs: true,
  create: (deps, interval) => new ProgressCollector(deps, interval),
  tables: [],
  check,
});
