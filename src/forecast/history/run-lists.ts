import { getOrCreate } from '../../util/collections.js';
import type { Request, Run } from './run.js';

/** A user's latest runs that have something in common with a job, each list with the oldest first. */
export interface Related {
  readonly user: readonly Run[];
  readonly limit: readonly Run[];
  readonly name: readonly Run[];
  /** The same name, limit, CPUs and memory. */
  readonly request: readonly Run[];
}

/** A list keeps this many of the latest runs, and as many of the latest long ones, which tell of a job that is far on. */
export const TELLING_RUNS = 20;
/** So that one user's made-up names cannot push out the others' history. */
const LISTS_PER_USER = 1000;
/** A list weighs as many runs as it holds, and this many more for its key. A run takes about 100 bytes. */
const LIST_WEIGHT = 5;
const MAX_WEIGHT = 300_000;
const NONE: readonly Run[] = [];

type Lists = Map<string | number, Run[]>;

function keysOf({ stem, limit, cpus, memory }: Request): [string, number, string, string] {
  return ['', limit, `/${stem}`, `${limit} ${cpus} ${memory}/${stem}`];
}

function isLong({ elapsed, limit }: Run): boolean {
  return limit > 0 && 2 * elapsed >= limit;
}

/** Drops the one run that a new one can have made needless. */
function trimmed(runs: Run[]): Run[] {
  let long = 0;
  const needless = runs.findLastIndex(
    (run, index) => (!isLong(run) || ++long > TELLING_RUNS) && index < runs.length - TELLING_RUNS,
  );
  if (needless >= 0) runs.splice(needless, 1);
  return runs;
}

function latestEnd(runs: readonly Run[]): number {
  return runs.at(-1)?.end ?? 0;
}

/** The latest runs of each user and each kind of job. When there are too many, the stalest lists go. */
export class RunLists {
  readonly #users = new Map<string, Lists>();
  readonly #maxWeight: number;
  #weight = 0;

  constructor(maxWeight: number = MAX_WEIGHT) {
    this.#maxWeight = maxWeight;
  }

  relatedTo(user: string, job: Request): Related | undefined {
    const lists = this.#users.get(user);
    if (!lists) return undefined;
    const [own = NONE, limit = NONE, name = NONE, request = NONE] = keysOf(job).map((key) => lists.get(key));
    return { user: own, limit, name, request };
  }

  add(user: string, run: Run): void {
    const lists = getOrCreate(this.#users, user, (): Lists => new Map());
    for (const key of keysOf(run)) {
      const runs = lists.get(key) ?? NONE;
      const place = runs.findLastIndex(({ end }) => end <= run.end) + 1;
      // A copy has no spare room, which an array that grows by `push` has.
      const longer = trimmed(runs.toSpliced(place, 0, run));
      lists.set(key, longer);
      this.#weight += longer.length - runs.length + (runs === NONE ? LIST_WEIGHT : 0);
    }
    if (lists.size > LISTS_PER_USER) this.#dropStalest([[user, lists]]);
    if (this.#weight > this.#maxWeight) this.#dropStalest([...this.#users]);
  }

  /** Each user's runs, in the order in which to add them again. */
  *byUser(): Generator<[string, Run[]]> {
    for (const [user, lists] of [...this.#users]) {
      yield [user, [...new Set([...lists.values()].flat())].sort((a, b) => a.end - b.end)];
    }
  }

  /** Drops a tenth of these users' lists. */
  #dropStalest(users: readonly (readonly [string, Lists])[]): void {
    const ends = Float64Array.from(users.flatMap(([, lists]) => Array.from(lists.values(), latestEnd))).sort();
    const tenth = Math.ceil(ends.length / 10);
    const cutOff = ends[tenth - 1] ?? 0;
    let ties = tenth - ends.indexOf(cutOff);
    for (const [user, lists] of users) {
      for (const [key, runs] of lists) {
        if (latestEnd(runs) > cutOff || (latestEnd(runs) === cutOff && ties-- <= 0)) continue;
        lists.delete(key);
        this.#weight -= runs.length + LIST_WEIGHT;
      }
      if (lists.size === 0) this.#users.delete(user);
    }
  }
}
