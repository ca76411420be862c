import PQueue from 'p-queue';
import type { AttemptKey } from '../../model/job.js';
import { OUTCOMES } from '../../model/outcomes.js';
import type { Progress } from '../../model/progress.js';
import type { JobList, ProgressRound, Snapshot } from '../../model/snapshot.js';
import { ReaderPool, type Readers } from '../../reader/pool.js';
import { type Collected, type Collector, CollectorError, type Deps } from '../../runtime/collector.js';
import { StateFile } from '../../runtime/state-file.js';
import { getOrCreate } from '../../util/collections.js';
import { forEachPaced } from '../../util/pace.js';
import { type Bytes, bytesToText, printable } from '../../util/text.js';
import { Quarantine } from './quarantine.js';
import { Roster } from './roster.js';
import { type PROGRESS_SETTINGS, sourceSettings } from './settings.js';
import { PROGRESS_STATE, type StoredJob } from './stored.js';
import type { Tracker } from './tracker.js';

/** With a very short interval, a round still gets this many seconds to reach every job. */
const SHORTEST_ROUND = 30;
const SHORTEST_READ_LIFE = 300;
/** The rate cap is applied in slices this long, so that it does not come as one burst per second. */
const RATE_SLICE_MS = 100;
/** A probe of a hung mount holds a reader, and one dead server can be behind hundreds of mounts. */
const PROBES_AT_ONCE = 2;
/** Worth a log line, because the job's owner meant to report progress and can put it right. */
const LOGGED_PROBLEMS = new Set([
  'not_owner',
  'not_regular',
  'too_large',
  'ambiguous',
  'out_of_range',
  'unreadable',
  'slow_pattern',
]);

/** What one round collects on its way. */
interface Round {
  readonly list: JobList;
  answered: number;
  unanswered: number;
  /** The jobs that had to leave each mount alone. */
  readonly avoided: Map<Bytes, string[]>;
}

/** Reads each running job's completed fraction through a bounded queue. The reader processes do the touching. */
export class ProgressCollector implements Collector<ProgressRound> {
  readonly #interval: number;
  readonly timeout: number;
  readonly #deps: Deps<typeof PROGRESS_SETTINGS>;
  readonly #readers: Readers;
  readonly #queue: PQueue;
  readonly #quarantine = new Quarantine();
  readonly #roster: Roster;
  readonly #probes = new PQueue({ concurrency: PROBES_AT_ONCE });
  readonly #probing = new Set<Bytes>();
  readonly #roundSeconds: number;
  readonly #state: StateFile<StoredJob> | undefined;
  #mountChanges = 0;
  #restored: Promise<void> | undefined;
  #saved: Promise<unknown> | undefined;

  constructor(deps: Deps<typeof PROGRESS_SETTINGS>, interval: number, readers?: Readers) {
    const { config } = deps;
    this.#deps = deps;
    const settings = { timeout: config['progress.timeout'], sources: sourceSettings(config) };
    this.#readers = readers ?? new ReaderPool(settings, config['progress.concurrency']);
    this.#state = deps.state && new StateFile(PROGRESS_STATE, deps.state, deps.warnings);
    this.#roster = new Roster((attempt) => this.#quarantine.forget(attempt));
    this.#interval = interval;
    this.#roundSeconds = Math.max(this.#interval, SHORTEST_ROUND);
    this.timeout = 2 * this.#roundSeconds + 30 * config['progress.timeout'];
    const rate = config['progress.max-jobs-per-second'];
    const intervalCap = Math.ceil((rate * RATE_SLICE_MS) / 1000);
    this.#queue = new PQueue({
      concurrency: config['progress.concurrency'],
      intervalCap,
      interval: (1000 * intervalCap) / rate,
    });
  }

  async collect({ jobs: listed }: Snapshot, signal: AbortSignal): Promise<Collected<ProgressRound>> {
    const { clock, config, telemetry } = this.#deps;
    this.#restored ??= this.#state?.load().then((jobs) => this.#roster.restore(jobs));
    await this.#restored;
    if (!listed) return { data: undefined };
    await this.#roster.sync(listed.list);
    const due = await this.#roster.startRound(config['progress.timeout'] / 10);
    const round: Round = { list: listed, answered: 0, unanswered: 0, avoided: new Map() };

    // Jobs that the round does not reach in its time go first in the next.
    const deadline = clock.steady() + this.#roundSeconds;
    for (const [index, tracker] of due.entries()) {
      if (this.#queue.size >= 2 * this.#queue.concurrency) {
        telemetry.progressQueueLength.set(due.length - index + this.#queue.size);
        await this.#queue.onSizeLessThan(this.#queue.concurrency);
      }
      if (signal.aborted || clock.steady() > deadline) break;
      void this.#queue.add(() => this.#read(tracker, round));
    }
    await this.#queue.onIdle();
    signal.throwIfAborted();
    this.#readers.endRound();
    telemetry.progressQueueLength.set(due.length - round.answered - round.unanswered);
    telemetry.progressHungReads.set(this.#quarantine.hungReads);

    const jobs = new Map<AttemptKey, Progress>();
    await forEachPaced(this.#roster.trackers, (tracker) => jobs.set(tracker.job.attempt, tracker.progress));
    const data = { jobs, maxAge: Math.max(SHORTEST_READ_LIFE, 3 * this.#interval) };
    // Not awaited: a slow disk must not hold up the metrics.
    this.#saved = this.#state?.save(() => this.#roster.toStored());
    for (const [mount, waiting] of round.avoided) this.#scheduleProbe(mount, waiting);
    if (round.unanswered === 0 || round.answered > 0) return { data };
    const fix = 'make sure that this user may start processes, and that the installation is whole';
    return { data, error: new CollectorError('no reader process could answer', fix) };
  }

  async close(): Promise<void> {
    this.#queue.clear();
    this.#probes.clear();
    await Promise.all([this.#readers.close(), this.#saved]);
  }

  async #read(tracker: Tracker, round: Round): Promise<void> {
    const { clock, telemetry, warnings } = this.#deps;
    const { attempt, id } = tracker.job;
    const started = clock.steady();
    const reply = await this.#readers.read(() => tracker.request(this.#quarantine.avoidFor(attempt)), tracker.job);
    tracker.triedAt = clock.steady();
    tracker.readSeconds = tracker.triedAt - started;
    const outcome = tracker.update(reply, {
      polled: round.list.timestamp,
      delay: tracker.triedAt - round.list.polledAt,
    });
    telemetry.progressReads.inc({ outcome });
    round[outcome === 'reader_failed' ? 'unanswered' : 'answered']++;

    if (reply?.stuckOn !== undefined) this.#onTimeout(attempt, reply.stuckOn);
    if (reply?.avoided !== undefined) getOrCreate(round.avoided, reply.avoided, (): string[] => []).push(attempt);
    // A suspect that no longer needs its mount would never be probed.
    else if (reply && reply.stuckOn === undefined) this.#quarantine.forget(attempt);
    const problem = reply?.findings.find((finding) => LOGGED_PROBLEMS.has(finding.outcome));
    if (!problem) return;
    const fields = {
      job: id,
      path: printable(bytesToText(problem.path ?? 'comment')),
      cause: OUTCOMES[problem.outcome],
    };
    warnings.warn(`${attempt} ${problem.outcome}`, fields, "cannot use a job's progress");
  }

  #onTimeout(attempt: string, mount: Bytes): void {
    if (!this.#quarantine.timedOut(attempt, mount)) return;
    this.#logMount(mount, 'a mount does not answer; it gets a single probe until it does');
  }

  /** Every change is news, but a mount that comes and goes must not fill the log. */
  #logMount(mount: Bytes, message: string): void {
    this.#deps.warnings.warn(String(this.#mountChanges++), { mount: printable(bytesToText(mount)) }, message);
  }

  #scheduleProbe(mount: Bytes, jobs: readonly string[]): void {
    if (this.#probing.has(mount) || this.#readers.isStuckOn(mount)) return;
    this.#probing.add(mount);
    void this.#probes.add(() => this.#probe(mount, jobs)).finally(() => this.#probing.delete(mount));
  }

  /** Runs beside the rounds, one read at a time, until one hangs. */
  async #probe(mount: Bytes, jobs: readonly string[]): Promise<void> {
    for (const attempt of this.#quarantine.probeOrder(mount, jobs)) {
      const avoid = this.#quarantine.avoidFor(attempt).filter((other) => other !== mount);
      const tracker = this.#roster.get(attempt);
      if (!tracker) continue;
      const reply = await this.#readers.read(() => tracker.request(avoid, true), tracker.job);
      if (!reply) break;
      if (reply.stuckOn !== undefined) {
        if (this.#roster.get(attempt)) this.#quarantine.suspect(attempt, reply.stuckOn);
        break;
      }
      if (this.#quarantine.answered(attempt, mount)) this.#logMount(mount, 'a mount answers again');
    }
  }
}
