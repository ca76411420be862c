import {
  closeSync,
  fstatSync,
  lstatSync,
  opendirSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
  statSync,
} from 'node:fs';
import type { Bytes } from '../../util/text.js';
import {
  afterFailedReadlink,
  type Content,
  contentOf,
  type FileSystem,
  MAX_NAMES,
  OPEN_FLAGS,
  type Range,
  toPath,
} from './file-system.js';

const IF_THERE = { throwIfNoEntry: false } as const;

/** A job needs a mount that is too slow to wait for. Like replay's interruption, it passes every handler of file errors. */
export class TooSlow {
  readonly mount: Bytes;

  constructor(mount: Bytes) {
    this.mount = mount;
  }
}

/** Plain system calls, which cost a tenth of those through Node's thread pool. It notes how long each mount takes. */
export class BlockingFs implements FileSystem {
  /** Operations on these throw `TooSlow`. */
  slowMounts = new Set<Bytes>();
  /** Milliseconds by mount. Its user clears it. */
  readonly waited = new Map<Bytes, number>();

  stat(mount: Bytes, path: Bytes, followsLink: boolean): Stats | undefined {
    return this.#timed(mount, () => (followsLink ? statSync : lstatSync)(toPath(path), IF_THERE));
  }

  readlink(mount: Bytes, path: Bytes): Bytes | null | undefined {
    return this.#timed(mount, () => {
      try {
        return readlinkSync(toPath(path), 'latin1');
      } catch (error) {
        return afterFailedReadlink(error);
      }
    });
  }

  read(mount: Bytes, path: Bytes, _question: string, rangeOf: (stats: Stats) => Range): Content {
    return this.#timed(mount, () => {
      const file = openSync(toPath(path), OPEN_FLAGS);
      try {
        const stats = fstatSync(file);
        const { start, length } = rangeOf(stats);
        const bytes = Buffer.allocUnsafe(length);
        return contentOf(stats, start, bytes, readSync(file, bytes, 0, length, start));
      } finally {
        closeSync(file);
      }
    });
  }

  list(mount: Bytes, path: Bytes): Bytes[] {
    return this.#timed(mount, () => {
      const directory = opendirSync(toPath(path), { encoding: 'latin1' });
      const names: Bytes[] = [];
      try {
        for (let entry = directory.readSync(); entry && names.length <= MAX_NAMES; entry = directory.readSync()) {
          names.push(entry.name);
        }
        return names;
      } finally {
        directory.closeSync();
      }
    });
  }

  #timed<T>(mount: Bytes, operation: () => T): T {
    if (this.slowMounts.has(mount)) throw new TooSlow(mount);
    const started = performance.now();
    try {
      return operation();
    } finally {
      this.waited.set(mount, (this.waited.get(mount) ?? 0) + performance.now() - started);
    }
  }
}
