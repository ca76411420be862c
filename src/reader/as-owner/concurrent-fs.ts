import type { Stats } from 'node:fs';
import { lstat, open, opendir, readlink, stat } from 'node:fs/promises';
import type { Bytes } from '../../util/text.js';
import { withDeadline } from './deadline.js';
import {
  afterFailedReadlink,
  type Content,
  contentOf,
  type FileSystem,
  Hung,
  MAX_NAMES,
  OPEN_FLAGS,
  type Range,
  toPath,
} from './file-system.js';
import type { MountResolver } from './mounts.js';
import type { Ask } from './replay.js';

/** Operations through Node's thread pool, each with a deadline, so that many jobs can wait for a slow mount at once. */
export class ConcurrentFs implements FileSystem {
  readonly #ask: Ask;
  readonly #timeoutMs: number;
  readonly #mounts: MountResolver;

  constructor(ask: Ask, timeout: number, mounts: MountResolver) {
    this.#ask = ask;
    this.#timeoutMs = timeout * 1000;
    this.#mounts = mounts;
  }

  stat(mount: Bytes, path: Bytes, followsLink: boolean): Stats {
    const run = (): Promise<Stats> => (followsLink ? stat : lstat)(toPath(path));
    return this.#ask(`stat ${followsLink} ${path}`, () => this.#inTime(mount, path, run));
  }

  readlink(mount: Bytes, path: Bytes): Bytes | null | undefined {
    const run = (): Promise<Bytes | null | undefined> => readlink(toPath(path), 'latin1').catch(afterFailedReadlink);
    return this.#ask(`readlink ${path}`, () => this.#inTime(mount, path, run));
  }

  read(mount: Bytes, path: Bytes, question: string, rangeOf: (stats: Stats) => Range): Content {
    return this.#ask(`read ${question} ${path}`, () =>
      this.#withOpen(
        mount,
        path,
        () => open(toPath(path), OPEN_FLAGS),
        async (file) => {
          const stats = await this.#inTime(mount, path, () => file.stat());
          const { start, length } = rangeOf(stats);
          const bytes = Buffer.allocUnsafe(length);
          const { bytesRead } = await this.#inTime(mount, path, () => file.read(bytes, 0, length, start));
          return contentOf(stats, start, bytes, bytesRead);
        },
      ),
    );
  }

  list(mount: Bytes, path: Bytes): Bytes[] {
    return this.#ask(`list ${path}`, () =>
      this.#withOpen(
        mount,
        path,
        () => opendir(toPath(path), { encoding: 'latin1', bufferSize: 256 }),
        async (directory) => {
          const names: Bytes[] = [];
          while (names.length <= MAX_NAMES) {
            const entry = await this.#inTime(mount, path, () => directory.read());
            if (!entry) break;
            names.push(entry.name);
          }
          return names;
        },
      ),
    );
  }

  #inTime<T>(mount: Bytes, path: Bytes, run: () => Promise<T>): Promise<T> {
    return withDeadline({ path, mount, run }, this.#timeoutMs, this.#mounts);
  }

  async #withOpen<Handle extends { close(): Promise<void> }, T>(
    mount: Bytes,
    path: Bytes,
    opening: () => Promise<Handle>,
    use: (handle: Handle) => Promise<T>,
  ): Promise<T> {
    const handle = await this.#inTime(mount, path, opening);
    const [result] = await Promise.allSettled([use(handle)]);
    // After a timeout the whole process goes, and the descriptor with it.
    const hasHung = result.status === 'rejected' && result.reason instanceof Hung;
    if (!hasHung) await this.#inTime(mount, path, () => handle.close());
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  }
}
