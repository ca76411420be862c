import { killAll, type ReaderOptions, ReaderProcess } from './process.js';
import type { Batch, BatchReply } from './protocol.js';

/** A batch takes a tenth of this. A reader that is asleep and silent for longer is waiting for a mount. */
const BLOCKED_AFTER_MS = 1000;
/** The one in use, and one that was killed but cannot end until its mount answers. */
const MAX_PROCESSES = 2;

/** What the progress collector needs of the blocking reader. */
export interface BatchService {
  /** Names the process that takes the next batch, which remembers only its own jobs. Undefined if there is none now. */
  available(): object | undefined;
  /** Resolves to undefined if the process is blocked, or ends. */
  read(batch: Batch): Promise<BatchReply | undefined>;
  close(): Promise<void>;
}

/** The one reader that does all the work while the file systems keep up, and its watchdog. */
export class BlockingReader implements BatchService {
  readonly #options: ReaderOptions;
  #readers: ReaderProcess[] = [];
  #closed = false;

  constructor(options: ReaderOptions) {
    this.#options = options;
  }

  available(): ReaderProcess | undefined {
    this.#readers = this.#readers.filter(({ hasExited }) => !hasExited);
    const current = this.#readers.find(({ isKilled }) => !isKilled);
    if (current) return current.load === 0 ? current : undefined;
    if (this.#closed || this.#readers.length >= MAX_PROCESSES) return undefined;
    const reader = new ReaderProcess(this.#options, 1);
    this.#readers.push(reader);
    return reader;
  }

  read(batch: Batch): Promise<BatchReply | undefined> {
    const reader = this.available();
    if (!reader) return Promise.resolve(undefined);
    const timeoutMs = 1000 * this.#options.settings.timeout;
    const tickMs = Math.min(BLOCKED_AFTER_MS, timeoutMs) / 2;
    return new Promise((resolve) => {
      let asleepMs = 0;
      const watchdog = setInterval(() => {
        asleepMs = reader.hasStarted && !reader.isRunnable ? asleepMs + tickMs : 0;
        // It is given the whole timeout, because all that it remembers goes with it.
        if (asleepMs >= 2 * tickMs) resolve(undefined);
        if (asleepMs >= timeoutMs) reader.kill();
      }, tickMs).unref();
      void reader.readBatch(batch).then((reply) => {
        clearInterval(watchdog);
        resolve(reply);
      });
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return killAll(this.#readers);
  }
}
