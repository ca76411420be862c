// The chance of a time-out. It starts as the share of time-outs among like runs. A logistic regression, which learns
// from each job that ends, then corrects that by how far each kind of likeness has held at this site.

import { LEVELS, type Level, type Sample } from './sample.js';

const PER_LEVEL = 5;
export const FEATURES = 6 + PER_LEVEL * (LEVELS.length - 1);
/** The chance at the start and at the limit, before anything is known. */
const [AT_START, AT_LIMIT] = [0.05, 0.6];
const RATE = 0.1;
/** Keeps the first steps small, and lets old gradients fade so that learning never stops. */
const [DAMPING, MEMORY] = [4, 0.9999];

export class Odds {
  readonly weights = new Float64Array(FEATURES);
  /** Each weight's recent squared gradients, which set the size of its steps (AdaGrad). */
  readonly squares = new Float64Array(FEATURES);
  readonly #features = new Float64Array(FEATURES);

  chanceOf({ levels, limit, elapsed }: Sample): number {
    const features = this.#features;
    const share = Math.min(elapsed / limit, 1);
    let chance = AT_START + (AT_LIMIT - AT_START) * share ** 2;
    let next = 0;
    for (let index = 1; index < levels.length; index++) {
      const { weight, over, isLatestOver, outlasted, killedSooner, age } = levels[index] as Level;
      // The wider estimate counts as one run.
      chance = (over + chance) / (weight + 1);
      features[next++] = (2 * over) / (weight + 1);
      features[next++] = (2 * (weight - over)) / (weight + 1);
      features[next++] = weight === 0 ? 0 : (isLatestOver ? 1 : -1) / (1 + age / limit);
      features[next++] = outlasted / (outlasted + 4);
      features[next++] = over > 0 ? 1 : killedSooner > 0 ? 0.5 : 0;
    }
    const start = Math.log((chance + 0.005) / (1.005 - chance));
    features[next++] = 1;
    features[next++] = start / 3;
    features[next++] = 2 * share;
    features[next++] = elapsed > 0 ? 1 : 0;
    features[next++] = Math.log(limit / 3600) / 3;
    features[next++] = (levels[0] as Level).over / ((levels[0] as Level).weight + 1);
    let sum = start;
    for (let index = 0; index < FEATURES; index++) sum += (this.weights[index] ?? 0) * (features[index] ?? 0);
    return 1 / (1 + Math.exp(-sum));
  }

  learn(sample: Sample, hasTimedOut: boolean): void {
    const error = Number(hasTimedOut) - this.chanceOf(sample);
    for (let index = 0; index < FEATURES; index++) {
      const gradient = error * (this.#features[index] ?? 0);
      const squares = MEMORY * (this.squares[index] ?? 0) + gradient ** 2;
      this.squares[index] = squares;
      this.weights[index] = (this.weights[index] ?? 0) + (RATE * gradient) / Math.sqrt(DAMPING + squares);
    }
  }
}
