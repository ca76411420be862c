import type { Notice } from '../model/notice.js';
import { groupBy } from '../util/collections.js';
import type { Ledger } from './ledger.js';
import { countOf } from './message.js';

const HOUR = 3600;
/** Once a sweep has been told of, further jobs of it wait this long, or until they are so many times as many. */
const [QUIET_SECONDS, GROWTH] = [12 * HOUR, 10];
/** The longest that a sweep's warnings wait for their number to settle, and its deaths for its other jobs to end. */
const [LONGEST_SETTLING, LONGEST_GATHERING] = [300, HOUR];
const [FIRST_RETRY, LONGEST_RETRY] = [2, 900];

export interface Pacing {
  readonly maxPerHour: number;
  /** Seconds for which a sweep's count must have stood. */
  readonly settle: number;
  /** Whether the job is one of many alike that are still in the queue. */
  isInSweep(notice: Notice): boolean;
}

interface Waiting {
  readonly since: number;
  readonly grewAt: number;
  readonly count: number;
}

function waitingAfter(before: Waiting | undefined, notices: readonly Notice[], now: number, pacing: Pacing): Waiting {
  const [count, [first]] = [countOf(notices), notices];
  const awaitsMoreEnds = first?.status === 'ended' && pacing.isInSweep(first);
  return before && count <= before.count && !awaitsMoreEnds
    ? before
    : { since: before?.since ?? now, grewAt: now, count };
}

/** Decides what one recipient is to be told now. Times are Unix times. */
export class Recipient {
  readonly #id: string;
  readonly #ledger: Ledger;
  #waiting = new Map<string, Waiting>();
  /** The topics of the last delivery, if it failed. */
  #failed: string[] = [];
  #failures = 0;
  #retryAt = 0;

  constructor(id: string, ledger: Ledger) {
    this.#id = id;
    this.#ledger = ledger;
  }

  hasBeenTold({ key }: Notice): boolean {
    return this.#ledger.get(`${this.#id} ${key}`) !== undefined;
  }

  /** By topic, of the notices that hold now. `dropped` counts the topics that were overtaken before a retry worked. */
  due(notices: readonly Notice[], now: number, pacing: Pacing): { topics: Notice[][]; dropped: number } {
    const isNews = (notice: Notice): boolean => !this.hasBeenTold(notice) && now < (notice.deadline ?? Infinity);
    const news = groupBy(notices.filter(isNews), ({ topic }) => topic);
    const stillFailed = this.#failed.filter((topic) => news.has(topic));
    const dropped = this.#failed.length - stillFailed.length;
    this.#failed = stillFailed;
    this.#waiting = new Map(
      [...news].map(([topic, own]) => [topic, waitingAfter(this.#waiting.get(topic), own, now, pacing)]),
    );
    const mayBeSent = now >= this.#retryAt && this.#freeSlot(now, pacing) !== undefined;
    return { topics: mayBeSent ? [...news.values()].filter((own) => this.#isRipe(own, now, pacing)) : [], dropped };
  }

  delivered(topics: readonly (readonly Notice[])[], now: number, pacing: Pacing): void {
    [this.#failed, this.#failures] = [[], 0];
    this.#ledger.set(this.#freeSlot(now, pacing) ?? '', { at: now, count: 1 });
    for (const notices of topics) {
      for (const { key, count } of notices) this.#ledger.set(`${this.#id} ${key}`, { at: now, count });
      this.#ledger.set(`${this.#id} ${notices[0]?.topic}`, { at: now, count: countOf(notices) });
    }
  }

  failed(topics: readonly (readonly Notice[])[], now: number): void {
    this.#failed = topics.flatMap(([first]) => first?.topic ?? []);
    this.#retryAt = now + Math.min(FIRST_RETRY * 2 ** this.#failures++, LONGEST_RETRY);
  }

  /** Each message takes one of the recipient's slots for an hour. */
  #freeSlot(now: number, { maxPerHour }: Pacing): string | undefined {
    for (let slot = 0; slot < maxPerHour; slot++) {
      const key = `${this.#id} slot ${slot}`;
      if (Math.abs(now - (this.#ledger.get(key)?.at ?? 0)) >= HOUR) return key;
    }
    return undefined;
  }

  #isRipe(notices: readonly Notice[], now: number, { settle, isInSweep }: Pacing): boolean {
    const [first] = notices;
    const waiting = first && this.#waiting.get(first.topic);
    if (!first || !waiting) return false;
    const isEnd = first.status === 'ended';
    const hasSettled =
      now - waiting.grewAt >= settle || now - waiting.since >= (isEnd ? LONGEST_GATHERING : LONGEST_SETTLING);
    if (isEnd) return hasSettled || (notices.length === 1 && !first.arrayId && !isInSweep(first));
    if (!isInSweep(first)) return true;

    const told = this.#ledger.get(`${this.#id} ${first.topic}`);
    const isMoreOfTheSame = told && notices.every(({ submitTime }) => submitTime <= told.at);
    if (isMoreOfTheSame && now - told.at < QUIET_SECONDS && waiting.count < GROWTH * told.count) return false;
    return hasSettled || notices.some(({ deadline = Infinity }) => deadline - now < 4 * settle);
  }
}
