import { OUTCOMES, type Outcome } from '../../model/outcomes.js';
import type { JobList } from '../../model/snapshot.js';
import type { ReadReply } from '../../reader/protocol.js';
import type { Deps } from '../../runtime/collector.js';
import { getOrCreate } from '../../util/collections.js';
import { type Bytes, bytesToText, printable } from '../../util/text.js';
import type { Tracker } from './tracker.js';

/** Worth a log line, because the job's owner meant to report progress and can put it right, or because it is our fault. */
const LOGGED_PROBLEMS: ReadonlySet<Outcome> = new Set([
  'not_owner',
  'not_regular',
  'too_large',
  'ambiguous',
  'out_of_range',
  'unreadable',
  'slow_pattern',
  'reader_failed',
]);

/** One pass over the running jobs. It hands each reply to its job, and keeps count. */
export class Round {
  answered = 0;
  unanswered = 0;
  /** The jobs that had to leave each mount alone. */
  readonly avoided = new Map<Bytes, string[]>();
  readonly #deps: Pick<Deps, 'clock' | 'telemetry' | 'warnings'>;
  readonly #list: JobList;
  readonly #due: number;
  readonly #deadline: number;
  readonly #signal: AbortSignal;
  readonly #outcomes = new Map<Outcome, number>();

  constructor(
    deps: Pick<Deps, 'clock' | 'telemetry' | 'warnings'>,
    list: JobList,
    due: number,
    seconds: number,
    signal: AbortSignal,
  ) {
    this.#deps = deps;
    this.#list = list;
    this.#due = due;
    this.#deadline = deps.clock.steady() + seconds;
    this.#signal = signal;
  }

  /** Jobs that the round does not reach in its time go first in the next. */
  get isOver(): boolean {
    return this.#signal.aborted || this.#deps.clock.steady() > this.#deadline;
  }

  /** `now` is the steady time of the read. `isNew` is false if the reply differs from the last at most in its reading. */
  record(tracker: Tracker, reply: ReadReply | undefined, now: number, isNew: boolean): void {
    const { timestamp: polled, polledAt } = this.#list;
    const outcome = tracker.update(reply, { polled, delay: now - polledAt, now });
    this.#outcomes.set(outcome, (this.#outcomes.get(outcome) ?? 0) + 1);
    this[outcome === 'reader_failed' ? 'unanswered' : 'answered']++;
    if (reply?.avoided !== undefined)
      getOrCreate(this.avoided, reply.avoided, (): string[] => []).push(tracker.job.attempt);
    if (reply && isNew) this.#logProblems(tracker, reply);
  }

  /** Brings the exporter's own series up to date. */
  report(): void {
    const { progressReads, progressQueueLength } = this.#deps.telemetry;
    for (const [outcome, count] of this.#outcomes) progressReads.inc({ outcome }, count);
    this.#outcomes.clear();
    progressQueueLength.set(this.#due - this.answered - this.unanswered);
  }

  #logProblems({ job: { id, attempt } }: Tracker, { findings, wasDamaged }: ReadReply): void {
    const { warnings } = this.#deps;
    if (wasDamaged)
      warnings.warn(attempt, { job: id }, "what was stored of a job's files is damaged, so they are read afresh");
    const problem = findings.find((finding) => LOGGED_PROBLEMS.has(finding.outcome));
    if (!problem) return;
    const path = problem.source === 'comment' ? 'comment' : problem.path && printable(bytesToText(problem.path));
    warnings.warn(
      `${attempt} ${problem.outcome}`,
      { job: id, path, cause: OUTCOMES[problem.outcome] },
      "cannot use a job's progress",
    );
  }
}
