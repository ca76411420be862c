import type { Job } from '../slurm/job.js';
import { isReadFailure, type Outcome } from './outcomes.js';
import type { ReadReply, ReadRequest } from './reader/protocol.js';
import { mentionsProgress } from './sources/comment.js';
import type { SourceFinding } from './sources/index.js';
import type { Facts, JobRef, SourceName } from './sources/source.js';

/** What is known of one job's progress. */
export interface Progress extends Facts {
  readonly fraction?: number;
  readonly source?: SourceName;
  /** Why there is no fraction, where there is more to say than that the job reports none. */
  readonly problem?: SourceFinding;
}

/** Sources that gave nothing are tried again after 1, 2, 4 … rounds, and at least this often. */
const LONGEST_PROBE_GAP = 10;

/** The finding that says most about why a job has no progress. */
function mainFinding(findings: readonly SourceFinding[]): SourceFinding | undefined {
  const isTelling = ({ outcome }: SourceFinding): boolean => outcome !== 'missing' && outcome !== 'no_progress';
  return findings.find(({ outcome }) => outcome === 'ok') ?? findings.find(isTelling);
}

/** Follows one attempt of one job from round to round. */
export class Tracker {
  job: Job;
  progress: Progress = {};
  /** Steady time of the last read, and how long it took. */
  readAt = 0;
  readSeconds = 0;
  #memo: string | undefined;
  #path: string | undefined;
  #watching = true;
  #probeGap = 1;
  #roundsToProbe = 0;
  /** Slurm keeps the comment across a requeue, so it describes the earlier attempt until the job changes it. */
  #inheritedComment: string | undefined;

  constructor(job: Job, inheritedComment?: string) {
    this.job = job;
    this.#inheritedComment = inheritedComment;
  }

  /** Counts a round. Returns whether there is anything to look at in it. */
  startRound(): boolean {
    // A job that is not running writes nothing new, so it is read only if it has not been yet.
    if (this.job.phase !== 'running') return this.job.phase === 'suspended' && this.#memo === undefined;
    this.#roundsToProbe--;
    const inComment = this.progress.source === 'comment' || mentionsProgress(this.job.comment);
    return this.#watching || this.#roundsToProbe <= 0 || inComment;
  }

  request(avoid: readonly string[], probe = this.#roundsToProbe <= 0): ReadRequest {
    if (this.job.comment !== this.#inheritedComment) this.#inheritedComment = undefined;
    const { rawId, arrayJobId, arrayTaskId, user, uid, gid, nameBytes, batchHost, restarts } = this.job;
    const { workDir, stdOut, stdErr, startTime } = this.job;
    const comment = this.#inheritedComment === undefined ? this.job.comment : '';
    const job: JobRef = {
      ...{ rawId, arrayJobId, arrayTaskId, user, uid, gid, nameBytes, batchHost, restarts },
      ...{ workDir, stdOut, stdErr, startTime, comment },
    };
    return { job, memo: this.#memo, probe, avoid };
  }

  /** Takes in a read; `reply` is undefined if no reader could answer. */
  update(reply: ReadReply | undefined): Outcome {
    if (!reply) return 'reader_failed';
    this.#memo = reply.memo;
    this.#watching = reply.watching;
    if (this.#roundsToProbe <= 0) {
      this.#roundsToProbe = this.#probeGap;
      this.#probeGap = Math.min(2 * this.#probeGap, LONGEST_PROBE_GAP);
    }

    const finding = mainFinding(reply.findings);
    const interruption = this.#interruption(reply.findings, finding);
    if (interruption) return interruption;

    if (finding?.outcome !== 'ok') {
      // A file that has just gone is often being replaced, so look for it again soon.
      if (this.progress.source !== undefined) this.#probeSoon();
      this.progress = { ...reply.facts, problem: finding };
      return finding?.outcome ?? 'missing';
    }
    if (this.progress.source !== undefined && finding.source !== this.progress.source) this.#probeSoon();
    this.#path = finding.path;
    this.progress = { ...reply.facts, fraction: finding.reading.fraction, source: finding.source };
    return 'ok';
  }

  /** Set when the job's own source could not be read this time. A lesser source must not take over then. */
  #interruption(findings: readonly SourceFinding[], main: SourceFinding | undefined): Outcome | undefined {
    const { source } = this.progress;
    if (main?.outcome === 'ok' && main.source === source && main.path === this.#path) return undefined;
    return findings.find(
      ({ outcome, source: from }) =>
        outcome === 'reader_failed' || (from === source && (outcome === 'incomplete' || isReadFailure(outcome))),
    )?.outcome;
  }

  #probeSoon(): void {
    this.#probeGap = 1;
    this.#roundsToProbe = 1;
  }
}
