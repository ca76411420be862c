import type { Job } from '../../model/job.js';
import type { Deps } from '../../runtime/collector.js';
import { messageOf } from '../../util/errors.js';

const REFRESH_SECONDS = 3600;
const NODE_PLACEHOLDER = /%\d*N/;

/** Up to 25.05, which is while jobs have no SLUID, `%N` in a log's name is the host's name and not the node's. */
function needsHostName({ batchHost, sluid, stdOut, stdErr }: Job): boolean {
  return batchHost !== '' && sluid === undefined && (NODE_PLACEHOLDER.test(stdOut) || NODE_PLACEHOLDER.test(stdErr));
}

/** The nodes' host names, which squeue does not show. They are read at most once an hour, and only if a job needs one. */
export class HostNames {
  readonly #deps: Deps;
  #ofNode: ReadonlyMap<string, string> = new Map();
  #dueAt = Number.NEGATIVE_INFINITY;

  constructor(deps: Deps) {
    this.#deps = deps;
  }

  async refreshIfNeeded(jobs: readonly Job[], signal: AbortSignal): Promise<void> {
    const { slurm, clock, warnings } = this.#deps;
    if (clock.steady() < this.#dueAt || !jobs.some(needsHostName)) return;
    this.#dueAt = clock.steady() + REFRESH_SECONDS;
    try {
      this.#ofNode = await slurm.hostNames(signal);
    } catch (error) {
      if (!signal.aborted) warnings.warn('hosts', { cause: messageOf(error) }, "cannot read the nodes' host names");
    }
  }

  addTo(jobs: readonly Job[]): readonly Job[] {
    if (this.#ofNode.size === 0) return jobs;
    return jobs.map((job) => (needsHostName(job) ? { ...job, batchHostName: this.#ofNode.get(job.batchHost) } : job));
  }
}
