import { performance } from 'node:perf_hooks';

const WINDOW_MS = 100;
const MOSTLY = 0.75;

/**
 * Tells whether the reader is held up by the file system rather than by the processor.
 * Only then would another reader, which costs memory, get more done. On a mount that hangs it would only hang too.
 */
export class WaitMeter {
  readonly #onWindow: (isWaiting: boolean) => void;
  #underWay = 0;
  #idleBefore = 0;
  #waited = 0;
  #hasAdvanced = false;
  #timer: NodeJS.Timeout | undefined;

  /** `onWindow` is called again and again while reads are under way. */
  constructor(onWindow: (isWaiting: boolean) => void) {
    this.#onWindow = onWindow;
  }

  /** Call it with 1 as a read starts, and with -1 as it ends. */
  count(change: number): void {
    this.#settle();
    this.#underWay += change;
    this.#hasAdvanced ||= change < 0;
    this.#timer ??= setTimeout(() => this.#endWindow(), WINDOW_MS);
  }

  #settle(): void {
    const { idleTime } = performance.nodeTiming;
    if (this.#underWay > 0) this.#waited += idleTime - this.#idleBefore;
    this.#idleBefore = idleTime;
  }

  #endWindow(): void {
    this.#timer = undefined;
    if (this.#underWay > 0) this.count(0);
    this.#onWindow(this.#hasAdvanced && this.#waited > MOSTLY * WINDOW_MS);
    this.#waited = 0;
    this.#hasAdvanced = false;
  }
}
