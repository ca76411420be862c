import type { Config } from '../config/settings.js';
import { fairShare } from '../util/fair-share.js';
import type { JobView } from './assess.js';

export interface Selection {
  /** The jobs that get series of their own. */
  readonly jobs: readonly JobView[];
  readonly omitted: { readonly running: number; readonly pending: number };
}

/** The oldest job breaks a tie, so that the same jobs keep their series from poll to poll. */
function atRiskFirst(a: JobView, b: JobView): number {
  return b.risks.length - a.risks.length || a.job.rawId - b.job.rawId;
}

export async function selectJobs(
  views: readonly JobView[],
  caps: Pick<Config, 'jobs.max-running' | 'jobs.max-pending'>,
): Promise<Selection> {
  const started = views.filter(({ job }) => job.phase !== 'pending');
  const waiting = views.filter(({ job }) => job.phase === 'pending');
  const userOf = ({ job }: JobView): string => job.user;
  const running = await fairShare(started, caps['jobs.max-running'], userOf, atRiskFirst);
  const pending = await fairShare(waiting, caps['jobs.max-pending'], userOf, atRiskFirst);
  return {
    jobs: running.concat(pending),
    omitted: { running: started.length - running.length, pending: waiting.length - pending.length },
  };
}
