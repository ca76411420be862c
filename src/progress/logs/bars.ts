import { crc32 } from 'node:zlib';
import type { Sighting } from './formats.js';

/** A bar or counter that is being followed. It holds no text from the log. */
export interface Bar extends Omit<Sighting, 'identity'> {
  readonly key: number;
}

const MAX_BARS = 8;
const MAX_DROPPED = 32;

function isFinished({ done, total }: Bar): boolean {
  return done >= total;
}

/** Lines of several ranks arrive a little out of order, which is no restart. */
function hasRestarted(before: Bar, now: Bar): boolean {
  const fall = before.done - now.done;
  return fall > 0 && (isFinished(before) || fall >= Math.max(2, now.total / 20));
}

/** Decides which of a log's bars, if any, is the job's progress. */
export class Bars {
  /** The oldest first. */
  seen: Bar[];
  /** Bars that restarted, so they count something that repeats. */
  dropped: number[];

  constructor(seen: readonly Bar[], dropped: readonly number[]) {
    this.seen = [...seen];
    this.dropped = [...dropped];
  }

  /** Returns the bar's key. */
  add({ identity, ...sighting }: Sighting): number {
    const bar: Bar = { key: crc32(identity), ...sighting };
    if (!(bar.total > 0) || this.dropped.includes(bar.key)) return bar.key;
    const index = this.seen.findIndex(({ key }) => key === bar.key);
    const before = this.seen[index];
    if (before && hasRestarted(before, bar)) {
      this.seen.splice(index, 1);
      this.dropped = [...this.dropped.slice(1 - MAX_DROPPED), bar.key];
    } else if (!before) this.seen.push(bar);
    else if (bar.done >= before.done) this.seen[index] = bar;

    // Bars that ran for less time than one that has ended were inside it, or were left half way.
    const { seconds } = bar;
    if (isFinished(bar) && seconds !== undefined) {
      this.seen = this.seen.filter((other) => isFinished(other) || (other.seconds ?? seconds) >= seconds);
    }
    if (this.seen.length > MAX_BARS) this.#evict();
    return bar.key;
  }

  /** An outer bar has run for longer than any that starts within it. A finished one says nothing of a job that goes on. */
  get main(): Bar | undefined {
    const underWay = this.seen.filter((bar) => !isFinished(bar));
    return underWay.sort((a, b) => a.rank - b.rank || (b.seconds ?? 0) - (a.seconds ?? 0))[0];
  }

  #evict(): void {
    const { main } = this;
    const oldest = this.seen.find(isFinished) ?? this.seen.find((bar) => bar !== main);
    this.seen = this.seen.filter((bar) => bar !== oldest);
  }
}
