import PQueue from 'p-queue';
import type { Readers } from '../../reader/pool.js';
import type { Deps } from '../../runtime/collector.js';
import { type Bytes, bytesToText, printable } from '../../util/text.js';
import { RATE_SLICE_MS } from './blocking-lane.js';
import type { Quarantine } from './quarantine.js';
import type { Round } from './round.js';
import type { PROGRESS_SETTINGS } from './settings.js';
import type { Tracker } from './tracker.js';

/** A probe of a hung mount holds a reader, and one dead server can be behind hundreds of mounts. */
const PROBES_AT_ONCE = 2;

type LaneDeps = Pick<Deps<typeof PROGRESS_SETTINGS>, 'config' | 'clock' | 'warnings'>;

/** Reads jobs one by one through a bounded queue and the concurrent readers, which can tell which mount hangs. */
export class ConcurrentLane {
  readonly #deps: LaneDeps;
  readonly #readers: Readers;
  readonly #quarantine: Quarantine;
  readonly #queue: PQueue;
  readonly #probes = new PQueue({ concurrency: PROBES_AT_ONCE });
  readonly #probing = new Set<Bytes>();
  #mountChanges = 0;

  constructor(deps: LaneDeps, readers: Readers, quarantine: Quarantine) {
    this.#deps = deps;
    this.#readers = readers;
    this.#quarantine = quarantine;
    const { 'progress.max-jobs-per-second': rate, 'progress.concurrency': concurrency } = deps.config;
    const intervalCap = Math.ceil((rate * RATE_SLICE_MS) / 1000);
    this.#queue = new PQueue({ concurrency, intervalCap, interval: (1000 * intervalCap) / rate });
  }

  async read(trackers: readonly Tracker[], round: Round): Promise<void> {
    for (const tracker of trackers) {
      if (this.#queue.size >= 2 * this.#queue.concurrency) {
        round.report();
        await this.#queue.onSizeLessThan(this.#queue.concurrency);
      }
      if (round.isOver) break;
      void this.#queue.add(() => this.#read(tracker, round));
    }
    await this.#queue.onIdle();
  }

  /** Starts a probe of each mount that the round had to avoid. They run beside the rounds. */
  endRound(round: Round, trackerOf: (attempt: string) => Tracker | undefined): void {
    this.#readers.endRound();
    for (const [mount, jobs] of round.avoided) {
      if (this.#probing.has(mount) || this.#readers.isStuckOn(mount)) continue;
      this.#probing.add(mount);
      void this.#probes.add(() => this.#probe(mount, jobs, trackerOf)).finally(() => this.#probing.delete(mount));
    }
  }

  close(): Promise<void> {
    this.#queue.clear();
    this.#probes.clear();
    return this.#readers.close();
  }

  async #read(tracker: Tracker, round: Round): Promise<void> {
    const { clock } = this.#deps;
    const { attempt } = tracker.job;
    const started = clock.steady();
    const reply = await this.#readers.read(() => tracker.request(this.#quarantine.avoidFor(attempt)), tracker.job);
    tracker.checkpoint = reply?.checkpoint ?? tracker.checkpoint;
    round.record(tracker, reply, clock.steady(), true);
    tracker.readSeconds = tracker.triedAt - started;
    if (reply?.stuckOn !== undefined) {
      const wasOpen = this.#quarantine.timedOut(attempt, reply.stuckOn);
      if (wasOpen) this.#logMount(reply.stuckOn, 'a mount does not answer; it gets a single probe until it does');
    } else if (reply && reply.avoided === undefined) {
      // A suspect that no longer needs its mount would never be probed.
      this.#quarantine.forget(attempt);
    }
  }

  /** One read at a time, until one hangs. */
  async #probe(
    mount: Bytes,
    jobs: readonly string[],
    trackerOf: (attempt: string) => Tracker | undefined,
  ): Promise<void> {
    for (const attempt of this.#quarantine.probeOrder(mount, jobs)) {
      const avoid = this.#quarantine.avoidFor(attempt).filter((other) => other !== mount);
      const tracker = trackerOf(attempt);
      if (!tracker) continue;
      const reply = await this.#readers.read(() => tracker.request(avoid, true), tracker.job);
      if (!reply) break;
      if (reply.stuckOn !== undefined) {
        if (trackerOf(attempt)) this.#quarantine.suspect(attempt, reply.stuckOn);
        break;
      }
      if (this.#quarantine.answered(attempt, mount)) this.#logMount(mount, 'a mount answers again');
    }
  }

  /** Every change is news, but a mount that comes and goes must not fill the log. */
  #logMount(mount: Bytes, message: string): void {
    this.#deps.warnings.warn(String(this.#mountChanges++), { mount: printable(bytesToText(mount)) }, message);
  }
}
