import type { Row, Trace } from './eta-trace.js';

/** Seconds that step `index` takes, `done` of the way through the run. */
type Cost = (done: number, index: number) => number;

export interface Shape {
  readonly steps: number;
  /** Each step's time varies by up to this share either way. */
  readonly noise: number;
  readonly cost: Cost;
}

export const SHAPES: Readonly<Record<string, Shape>> = {
  steady: { steps: 400, noise: 0.2, cost: () => 100 },
  'very noisy': { steps: 400, noise: 0.9, cost: () => 100 },
  slowing: { steps: 400, noise: 0.1, cost: (done) => 100 + 100 * done },
  'speeding up': { steps: 400, noise: 0.1, cost: (done) => 200 - 100 * done },
  'step down': { steps: 400, noise: 0.1, cost: (done) => (done < 0.4 ? 100 : 200) },
  'step up': { steps: 400, noise: 0.1, cost: (done) => (done < 0.4 ? 200 : 100) },
  'rare long pauses': { steps: 400, noise: 0.1, cost: (_, index) => (index % 90 === 0 ? 3000 : 100) },
  'one outage': { steps: 400, noise: 0.1, cost: (_, index) => (index === 120 ? 8000 : 100) },
  'frequent pauses': { steps: 400, noise: 0.1, cost: (_, index) => (index % 4 === 0 ? 400 : 100) },
  'slow phases': { steps: 400, noise: 0.1, cost: (_, index) => (index % 40 > 36 ? 500 : 100) },
  'few epochs': { steps: 12, noise: 0.1, cost: (_, index) => (index === 1 ? 4500 : 3600) },
};

export function synthesize({ steps, noise, cost }: Shape, seed: number): Trace {
  let state = seed * 7919;
  let seconds = 0;
  return Array.from({ length: steps }, (_, before): Row => {
    state = (state * 48_271) % 2_147_483_647;
    seconds += cost(before / steps, before + 1) * (1 + noise * (state / 2 ** 30 - 1));
    return { seconds, fraction: (before + 1) / steps };
  });
}
