import type { Window } from '../../slurm/sacct.js';
import type { Clock } from '../../util/clock.js';
import { OVERLAP } from './position.js';

/** The overlap of the windows covers a smaller step. */
const SMALLEST_STEP = 120;
/** When no job has ended on either clock for this long, this host's is taken to be right. */
const LONGEST_WAIT_FOR_PROOF = 3600;

/**
 * The time by which Slurm stamps its records. When this host's clock steps, Slurm's may or may not have,
 * so this one runs on as before until a job is seen to end at the new time.
 */
export class SlurmClock {
  readonly #clock: Clock;
  /** Slurm's time less steady time. */
  #offset: number;
  #confirmedAt: number;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#offset = clock.wall() - clock.steady();
    this.#confirmedAt = clock.steady();
  }

  now(): number {
    return Math.floor(this.#hasStepped() ? this.#clock.steady() + this.#offset : this.#clock.wall());
  }

  /** Takes over this host's time, unless that has stepped and it is not yet known whether Slurm's has too. */
  followUnlessStepped(): void {
    if (!this.#hasStepped() || this.#clock.steady() - this.#confirmedAt > LONGEST_WAIT_FOR_PROOF) this.follow();
  }

  /** After a step of this host's clock, the window in which a new record would prove that Slurm's has stepped too. */
  proofWindow(interval: number): Window | undefined {
    if (!this.#hasStepped()) return undefined;
    const to = Math.floor(this.#clock.wall());
    return { from: to - Math.max(OVERLAP, Math.ceil(2 * interval)), to };
  }

  /** A new record has come by this clock. */
  confirm(): void {
    this.#confirmedAt = this.#clock.steady();
  }

  /** Takes over this host's time. */
  follow(): void {
    this.#offset = this.#clock.wall() - this.#clock.steady();
    this.confirm();
  }

  #hasStepped(): boolean {
    return Math.abs(this.#clock.wall() - this.#clock.steady() - this.#offset) >= SMALLEST_STEP;
  }
}
