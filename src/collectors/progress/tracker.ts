import type { Job } from '../../model/job.js';
import { isReadFailure, isTelling, type Outcome } from '../../model/outcomes.js';
import type { Progress, SourceFinding, Timeline } from '../../model/progress.js';
import { mentionsProgress } from '../../progress/sources/comment.js';
import type { JobRef } from '../../progress/sources/source.js';
import type { ReadReply, ReadRequest } from '../../reader/protocol.js';
import type { StoredJob } from './stored.js';
import { extend, type Moment, runningTimeAt } from './timeline.js';

/** Sources that gave nothing are tried again after 1, 2, 4 … rounds, and at least this often. */
const LONGEST_PROBE_GAP = 10;

/** Follows one attempt of one job from round to round. */
export class Tracker {
  job: Job;
  progress: Progress = {};
  /** Steady time of the last read, and how long it took. */
  triedAt = 0;
  readSeconds = 0;
  #timeline: Timeline | undefined;
  #memo: string | undefined;
  #path: string | undefined;
  #watching = true;
  #probeGap = 1;
  #roundsToProbe = 0;
  /** Slurm keeps the comment across a requeue, so it describes the earlier attempt until the job changes it. */
  #inheritedComment: string | undefined;

  constructor(job: Job, stored: Omit<StoredJob, 'attempt'> = {}) {
    this.job = job;
    this.#inheritedComment = stored.inheritedComment;
    this.#timeline = stored.timeline;
    this.#memo = stored.memo;
    if (stored.source) this.progress = { source: stored.source, fraction: stored.timeline?.fraction };
  }

  toStored(): StoredJob {
    return {
      attempt: this.job.attempt,
      source: this.progress.source,
      timeline: this.#timeline,
      inheritedComment: this.#inheritedComment,
      memo: this.#memo,
    };
  }

  get #isUnread(): boolean {
    const { problem } = this.progress;
    return this.triedAt === 0 || (problem !== undefined && this.#watching && isReadFailure(problem.outcome));
  }

  /** Counts a round. Returns whether there is anything to look at in it. */
  startRound(): boolean {
    // A suspended job writes nothing new, so it is read only until that has worked once.
    if (this.job.phase !== 'running') return this.job.phase === 'suspended' && this.#isUnread;
    this.#roundsToProbe--;
    const inComment = this.progress.source === 'comment' || mentionsProgress(this.job.comment);
    return this.#watching || this.#roundsToProbe <= 0 || inComment;
  }

  request(avoid: readonly string[], probe = this.#roundsToProbe <= 0): ReadRequest {
    if (this.job.comment !== this.#inheritedComment) this.#inheritedComment = undefined;
    const { rawId, arrayJobId, arrayTaskId, user, uid, gid, nameBytes, batchHost, restarts } = this.job;
    const { sluid, batchHostName, workDir, stdOut, stdErr, startTime } = this.job;
    const job: JobRef = {
      rawId,
      sluid,
      arrayJobId,
      arrayTaskId,
      user,
      uid,
      gid,
      nameBytes,
      batchHost,
      batchHostName,
      restarts,
      workDir,
      stdOut,
      stdErr,
      startTime,
      comment: this.#inheritedComment === undefined ? this.job.comment : '',
    };
    return { job, memo: this.#memo, probe, avoid };
  }

  /** Takes in a read that ended at `triedAt`. `reply` is undefined if no reader could answer. */
  update(reply: ReadReply | undefined, moment: Moment): Outcome {
    if (!reply) {
      const failure: SourceFinding = { source: this.progress.source ?? 'file', outcome: 'reader_failed' };
      return this.#interrupt(failure, [failure], moment);
    }
    this.#memo = reply.memo;
    this.#watching = reply.watching;
    if (this.#roundsToProbe <= 0) {
      this.#roundsToProbe = this.#probeGap;
      this.#probeGap = Math.min(2 * this.#probeGap, LONGEST_PROBE_GAP);
    }

    const { findings, facts } = reply;
    const winner = findings.find((finding) => finding.outcome === 'ok');
    const interruption = this.#interruption(findings, winner);
    if (interruption) return this.#interrupt(interruption, findings, moment);

    // A file that has just gone is often being replaced, so look for it again soon.
    if (this.progress.source !== undefined && winner?.source !== this.progress.source) {
      this.#probeGap = this.#roundsToProbe = 1;
    }
    if (!winner) {
      const problem = findings.find(({ outcome }) => isTelling(outcome));
      this.progress = { ...facts, problem, findings };
      return problem?.outcome ?? 'missing';
    }
    const { source, reading, path } = winner;
    this.#path = path;
    this.#timeline = extend(this.#timeline, source, reading, this.job, moment);
    const timeline = this.job.elapsed === undefined ? undefined : this.#timeline;
    const { fraction, covers = 'job' } = reading;
    this.progress = { ...facts, fraction, source, covers, timeline, readAt: this.triedAt, findings };
    return 'ok';
  }

  /** Set when the job's own source gave no answer this time. A lesser source must not take over then. */
  #interruption(findings: readonly SourceFinding[], winner: SourceFinding | undefined): SourceFinding | undefined {
    const { source } = this.progress;
    if (winner && winner.source === source && winner.path === (this.#path ?? winner.path)) return undefined;
    return findings.find(
      ({ outcome, source: from }) =>
        outcome === 'reader_failed' || (from === source && (outcome === 'incomplete' || isReadFailure(outcome))),
    );
  }

  /** The last fraction stands. An empty file was read all right, so it also counts as "did not advance". */
  #interrupt(problem: SourceFinding, findings: readonly SourceFinding[], moment: Moment): Outcome {
    const running = problem.outcome === 'incomplete' ? runningTimeAt(this.job, moment) : undefined;
    if (running === undefined || !this.#timeline) {
      this.progress = { ...this.progress, timeline: undefined, problem, findings };
    } else {
      this.#timeline = { ...this.#timeline, readAt: Math.max(running, this.#timeline.readAt) };
      this.progress = { ...this.progress, timeline: this.#timeline, readAt: this.triedAt, findings };
    }
    return problem.outcome;
  }
}
