import { History } from '../../forecast/history/history.js';
import type { FinishedJob } from '../../model/finished-job.js';
import type { Window } from '../../slurm/sacct.js';
import { forEachPaced } from '../../util/pace.js';
import type { StoredHistory } from './stored.js';

/** A record can reach the database after its job's end, so each pass reads this many seconds again. */
const OVERLAP = 300;
/** A record that comes later than this is not learnt. */
const LATEST_RECORD = 6 * 3600;
const MAX_SEEN = 30_000;
const SEEN_PER_ROW = 1000;

/** What has been learnt, and up to when. It learns each attempt once, whichever way and however often it comes. */
export class HistoryLedger {
  readonly history = new History();
  /** Unix time up to which all has been read. */
  read: number;
  /** End times of the attempts that were learnt, back to the horizon. What ended before that is ignored. */
  readonly #seen = new Map<string, number>();
  #horizon: number;

  constructor(from: number) {
    this.read = from;
    this.#horizon = from;
  }

  async restore(rows: readonly StoredHistory[]): Promise<void> {
    await forEachPaced(rows, (row) => {
      this.history.restore(row);
      for (const [key, end] of row.seen ?? []) this.#seen.set(key, end);
      this.read = Math.max(this.read, row.position?.read ?? 0);
      this.#horizon = Math.max(this.#horizon, row.position?.horizon ?? 0);
    });
  }

  unread(now: number): Window {
    return { from: Math.min(Math.max(this.read - OVERLAP, this.#horizon), now), to: now };
  }

  async learn(jobs: readonly FinishedJob[]): Promise<void> {
    const inOrder = jobs.filter(({ endTime }) => endTime >= this.#horizon).sort((a, b) => a.endTime - b.endTime);
    await forEachPaced(inOrder, (job) => {
      if (this.#seen.has(job.recordKey)) return;
      this.#seen.set(job.recordKey, job.endTime);
      this.history.learn(job);
    });
    const latest = inOrder.at(-1)?.endTime;
    if (latest === undefined) return;
    await forEachPaced(this.#seen, ([key, end]) => {
      if (end >= latest - LATEST_RECORD && this.#seen.size <= MAX_SEEN) return;
      this.#seen.delete(key);
      this.#horizon = Math.max(this.#horizon, end + 1);
    });
  }

  *toStored(scope: string): Generator<StoredHistory> {
    yield { position: { scope, read: this.read, horizon: this.#horizon } };
    for (const seen = [...this.#seen]; seen.length > 0; ) yield { seen: seen.splice(0, SEEN_PER_ROW) };
    yield* this.history.toStored();
  }
}
