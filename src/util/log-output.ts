import { write } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf } from './errors.js';

const MAX_WAITING_BYTES = 2 ** 20;
const RETRY_MS = 100;
const NEWLINE = Buffer.from('\n');

/** Writes the start of `bytes`, and resolves to how many that were. */
type WriteSome = (bytes: Buffer) => Promise<number>;

async function toStandardError(bytes: Buffer): Promise<number> {
  return (await promisify(write)(2, bytes)).bytesWritten;
}

/**
 * Where the log's lines go. A line that cannot be written is lost, so that a full disk, a closed terminal or a pipe
 * that nobody reads neither ends the program nor holds it up. pino's own destination throws or blocks on these.
 */
export class LogOutput {
  readonly #onRecovery: (lostLines: number) => void;
  readonly #writeSome: WriteSome;
  #written: Promise<void> = Promise.resolve();
  #waitingBytes = 0;
  #lostLines = 0;
  #isInsideLine = false;

  constructor(onRecovery: (lostLines: number) => void, writeSome: WriteSome = toStandardError) {
    this.#onRecovery = onRecovery;
    this.#writeSome = writeSome;
  }

  write(line: string): void {
    if (this.#waitingBytes > MAX_WAITING_BYTES) {
      this.#lostLines++;
      return;
    }
    const bytes = Buffer.from(line);
    this.#waitingBytes += bytes.length;
    this.#written = this.#written.then(() => this.#send(bytes));
  }

  async #send(line: Buffer): Promise<void> {
    try {
      // What a full disk left of the last line must not spoil this one.
      if (this.#isInsideLine) await this.#writeAll(NEWLINE);
      await this.#writeAll(line);
    } catch {
      this.#lostLines++;
      return;
    } finally {
      this.#waitingBytes -= line.length;
    }
    if (this.#lostLines === 0 || this.#waitingBytes > 0) return;
    const lostLines = this.#lostLines;
    this.#lostLines = 0;
    this.#onRecovery(lostLines);
  }

  async #writeAll(bytes: Buffer): Promise<void> {
    for (let done = 0; done < bytes.length; ) {
      try {
        done += await this.#writeSome(bytes.subarray(done));
        this.#isInsideLine = done < bytes.length;
      } catch (error) {
        if (codeOf(error) !== 'EAGAIN') throw error;
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }
}
