import { type ChildProcess, fork } from 'node:child_process';
import { batched } from '../util/batch.js';
import type { Bytes } from '../util/text.js';
import { builtFile } from '../util/version.js';
import type { FromReader, ReaderSettings, ReadReply, ReadRequest, ToReader } from './protocol.js';

/** A reader that says nothing for this long is not waiting for a file, which it would report, but wedged. */
const SILENCE_MS = 15_000;
/** For probes, and for finding out where a read hangs. Each thread makes a change of identity slower. */
const SPARE_THREADS = 6;

/** The daemon's handle on one reader process. */
export class Reader {
  /** Whose files it is reading. */
  identity = '';
  /** Set once one of its threads is stuck. It then gets no more work, and is killed when its other reads are done. */
  stuckOn: Bytes | undefined;
  /** It has said that the file system holds it up, and has not been given help for that yet. */
  wantsHelp = false;
  /** It has said so in this round. */
  hasWaited = false;
  hasStarted = false;
  hasExited = false;
  readonly exited: Promise<void>;
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, (reply: ReadReply | undefined) => void>();
  readonly #watchdog: NodeJS.Timeout;
  readonly #send = batched<ToReader>((messages) => (this.#child.connected ? this.#child.send(messages) : this.kill()));
  #killed = false;
  #nextId = 0;

  constructor(settings: ReaderSettings, concurrency: number, onChange: () => void) {
    this.#child = fork(builtFile('reader/main.js'), [JSON.stringify(settings)], {
      cwd: '/',
      // io_uring would keep the credentials that it started with.
      env: { UV_THREADPOOL_SIZE: String(concurrency + SPARE_THREADS), UV_USE_IO_URING: '0', MALLOC_ARENA_MAX: '1' },
      execArgv: ['--max-semi-space-size=1', '--max-old-space-size=256', '--v8-pool-size=1'],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#watchdog = setTimeout(() => this.load > 0 && this.kill(), SILENCE_MS).unref();
    this.#child.on('message', (messages: FromReader[]) => {
      this.#watchdog.refresh();
      this.hasStarted = true;
      for (const message of messages) {
        if (typeof message === 'object') this.#settle(message.id, message.reply);
        else this.wantsHelp = message === 'waiting';
      }
      this.hasWaited ||= this.wantsHelp;
      onChange();
    });
    this.exited = new Promise((resolve) => {
      const onExit = (): void => {
        this.hasExited = true;
        this.kill();
        onChange();
        resolve();
      };
      this.#child.on('exit', onExit).on('error', () => (this.#child.pid === undefined ? onExit() : this.kill()));
    });
  }

  get load(): number {
    return this.#waiting.size;
  }

  get isUsable(): boolean {
    return !this.#killed && this.stuckOn === undefined;
  }

  /** Resolves to undefined if the process ends first. */
  read(request: ReadRequest): Promise<ReadReply | undefined> {
    if (this.load === 0) this.#watchdog.refresh();
    const message: ToReader = { id: this.#nextId++, request };
    return new Promise((resolve) => {
      this.#waiting.set(message.id, resolve);
      this.#send(message);
    });
  }

  /** A process in uninterruptible sleep outlives this until its file system answers, so nothing waits for it. */
  kill(): void {
    this.#killed = true;
    clearTimeout(this.#watchdog);
    this.#child.kill('SIGKILL');
    this.#child.unref();
    this.#child.channel?.unref();
    for (const resolve of this.#waiting.values()) resolve(undefined);
    this.#waiting.clear();
  }

  #settle(id: number, reply: ReadReply): void {
    this.#waiting.get(id)?.(reply);
    this.#waiting.delete(id);
    this.stuckOn ??= reply.stuckOn;
    if (this.stuckOn !== undefined && this.load === 0) this.kill();
  }
}
