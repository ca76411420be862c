// The range of a running time: the narrowest, by the ratio of its ends, that holds enough of the like runs' weight.
// How much is enough follows the site's own misses, so that four ranges in five hold.

import { LEVELS, type Level, type Sample } from './sample.js';

const COVERAGE = 0.8;
const STEP = 0.002;
/** The weight of all wider levels beside a level's runs, of which the latest weighs 1. */
const WIDER = 1;
/** Each end is moved out by this share, and by a second, which is as fine as Slurm records. */
const PADDING = 0.05;
const NEGLIGIBLE = 0.002;
const MOST_RUNS = 16 * LEVELS.length + 1;

export class Ranges {
  /** The share of the weight that a range holds: at the start, and later. */
  readonly masses = new Float64Array([COVERAGE, COVERAGE]);
  readonly #times = new Float64Array(MOST_RUNS);
  readonly #weights = new Float64Array(MOST_RUNS);
  #count = 0;

  /** In seconds. Undefined for a job without a limit that has outlasted all runs. */
  rangeOf(sample: Sample): [low: number, high: number] | undefined {
    const { elapsed } = sample;
    const limit = sample.limit || Infinity;
    const total = this.#merge(sample);
    if (total === 0) return limit === Infinity ? undefined : [Math.min(elapsed, limit), limit];
    const [times, weights] = [this.#times, this.#weights];
    const wanted = total * Math.min(this.masses[elapsed > 0 ? 1 : 0] ?? COVERAGE, 0.999);
    let [low, high, held, first] = [0, Infinity, 0, 0];
    for (let last = 0; last < this.#count; last++) {
      held += weights[last] ?? 0;
      while (first < last && held - (weights[first] ?? 0) >= wanted) held -= weights[first++] ?? 0;
      const [from, to] = [times[first] ?? 0, times[last] ?? 0];
      if (held < wanted || (to + 10) / (from + 10) >= (high + 10) / (low + 10)) continue;
      low = from;
      high = to;
    }
    high = Math.min(Math.ceil(high * (1 + PADDING) + 1), limit);
    return [Math.min(Math.max(Math.floor(low / (1 + PADDING) - 1), elapsed), high), high];
  }

  learn(sample: Sample, took: number): void {
    const range = this.rangeOf(sample);
    if (!range) return;
    const index = sample.elapsed > 0 ? 1 : 0;
    const hasHeld = took >= range[0] && took <= range[1];
    const mass = (this.masses[index] ?? COVERAGE) + STEP * (COVERAGE - Number(hasHeld));
    this.masses[index] = Math.min(Math.max(mass, 0.5), 1);
  }

  /** Sorts the runs of all levels by time, and gives their weight. */
  #merge({ levels, isGeneric }: Sample): number {
    this.#count = 0;
    let [left, total] = [1, 0];
    for (let index = levels.length - 1; index >= 0; index--) {
      if (isGeneric && LEVELS[index] === 'name') continue;
      const { times, weights, count, weight } = levels[index] as Level;
      const unit = left / (weight + WIDER);
      for (let run = 0; run < count && unit * (weights[run] ?? 0) >= NEGLIGIBLE; run++) {
        this.#insert(times[run] ?? 0, unit * (weights[run] ?? 0));
        total += unit * (weights[run] ?? 0);
      }
      left = unit * WIDER;
    }
    return total;
  }

  #insert(time: number, weight: number): void {
    const [times, weights] = [this.#times, this.#weights];
    let place = this.#count++;
    for (; place > 0 && (times[place - 1] ?? 0) > time; place--) {
      times[place] = times[place - 1] ?? 0;
      weights[place] = weights[place - 1] ?? 0;
    }
    times[place] = time;
    weights[place] = weight;
  }
}
