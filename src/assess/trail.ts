const SLOTS = 32;
const FIRST_STEP = 2;

/**
 * A job's progress and memory over its running time, for charts. It holds a sample for each step of time, and doubles
 * the step when it is full.
 */
export class Trail {
  readonly #start: number;
  #step = FIRST_STEP;
  /** The fractions, and then the bytes. NaN is not known. */
  readonly #values = new Float32Array(2 * SLOTS).fill(Number.NaN);

  constructor(elapsed: number) {
    this.#start = elapsed;
  }

  add(elapsed: number, fraction = Number.NaN, bytes = Number.NaN): void {
    while (elapsed - this.#start >= SLOTS * this.#step) this.#coarsen();
    const slot = Math.max(Math.floor((elapsed - this.#start) / this.#step), 0);
    if (Number.isNaN(this.#values[slot])) this.#values[slot] = fraction;
    if (Number.isNaN(this.#values[SLOTS + slot])) this.#values[SLOTS + slot] = bytes;
  }

  /** Pairs of running time and value. */
  pointsOf(series: 'progress' | 'memory'): [number, number][] {
    const values = this.#values.subarray(series === 'progress' ? 0 : SLOTS).subarray(0, SLOTS);
    const points = Array.from(values, (value, slot): [number, number] => [
      this.#start + slot * this.#step,
      Number(value.toPrecision(6)),
    ]);
    return points.filter(([, value]) => !Number.isNaN(value));
  }

  #coarsen(): void {
    const values = this.#values;
    for (const first of [0, SLOTS]) {
      for (let slot = 0; slot < SLOTS / 2; slot++) {
        const earlier = values[first + 2 * slot] ?? Number.NaN;
        values[first + slot] = Number.isNaN(earlier) ? (values[first + 2 * slot + 1] ?? earlier) : earlier;
      }
      values.fill(Number.NaN, first + SLOTS / 2, first + SLOTS);
    }
    this.#step *= 2;
  }
}
