import { childrenOf, procFile } from './daemon.js';

/** Rounds before those that are measured. By then the code is compiled, and probes come at their lasting rate. */
export const WARM_UP = 8;
/** A multiple of the rounds between two probes, and between two saves of the state. */
export const MEASURED = 10;

const TICKS_PER_SECOND = 100;

/** Follows the CPU time and memory of a daemon and its readers. */
export class Meter {
  /** The highest sum of their PSS, in MiB. */
  peak = 0;
  readonly #pid: number;
  readonly #ticks = new Map<number, number>();
  readonly #timer = setInterval(() => this.sample(), 500);

  constructor(pid: number) {
    this.#pid = pid;
  }

  /** Gives the seconds of CPU so far. */
  sample(): number {
    let kib = 0;
    for (const { pid } of [{ pid: this.#pid }, ...childrenOf(this.#pid, '/reader/')]) {
      kib += Number(/^Pss: +(\d+)/m.exec(procFile(pid, 'smaps_rollup'))?.[1] ?? 0);
      const [user, system] = procFile(pid, 'stat').split(' ').slice(13, 15).map(Number);
      if (user !== undefined && system !== undefined) this.#ticks.set(pid, user + system);
    }
    this.peak = Math.max(this.peak, kib / 1024);
    return [...this.#ticks.values()].reduce((sum, each) => sum + each, 0) / TICKS_PER_SECOND;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
