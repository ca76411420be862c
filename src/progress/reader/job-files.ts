import { constants, type Stats } from 'node:fs';
import { lstat, open, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf } from '../../util/errors.js';
import type { Bytes } from '../../util/text.js';
import { isReadFailure, type Problem } from '../outcomes.js';
import type { FileResult, FileSpec, JobFiles } from '../sources/source.js';
import { type MountResolver, type OnMount, toPath } from './mounts.js';
import type { ReadReply, ReadRequest } from './protocol.js';

/** What is remembered of one path between rounds. */
interface Entry {
  readonly mount: Bytes;
  readonly isLink?: true;
  /** Set once the file has been found. It changes whenever the content does. */
  readonly stamp?: string;
  readonly result: FileResult<unknown>;
}

class Refused extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem);
    this.problem = problem;
  }
}

const PROBLEM_OF_CODE: Record<string, Problem> = {
  ENOENT: 'missing',
  ENOTDIR: 'missing',
  ENAMETOOLONG: 'missing',
  ELOOP: 'not_regular',
  EACCES: 'not_permitted',
  EPERM: 'not_permitted',
};
/** Slurm's start time is cut to whole seconds, and the file server has a clock of its own. */
const CLOCK_SLACK = 2;
/** If a FIFO or a terminal takes the file's place after the check, opening it does nothing. */
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;

function problemOf(error: unknown): Problem {
  if (error instanceof Refused) return error.problem;
  const code = codeOf(error);
  if (code === undefined) throw error;
  return PROBLEM_OF_CODE[code] ?? 'io_error';
}

function stampOf(stats: Stats): string {
  return `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

/** One job's files for the length of one read. An unchanged file costs one stat, and a missing one nothing until a probe. */
export class GuardedFiles implements JobFiles {
  readonly #request: ReadRequest;
  readonly #timeoutMs: number;
  readonly #mounts: MountResolver;
  readonly #before: Map<Bytes, Entry>;
  readonly #after = new Map<Bytes, Entry>();
  #watching = false;
  #failed = false;
  #stuckOn: Bytes | undefined;
  #avoided: Bytes | undefined;

  constructor(request: ReadRequest, timeout: number, mounts: MountResolver) {
    this.#request = request;
    this.#timeoutMs = timeout * 1000;
    this.#mounts = mounts;
    this.#before = new Map(request.memo ? JSON.parse(request.memo) : []);
  }

  async read<T>(path: Bytes, spec: FileSpec<T>): Promise<FileResult<T>> {
    let entry = this.#after.get(path);
    if (entry) return entry.result as FileResult<T>;
    entry = this.#before.get(path);
    try {
      if (entry === undefined || entry.stamp !== undefined || this.#request.probe) {
        entry = await this.#look(path, spec, entry);
      }
    } catch (error) {
      // What was known of the file stays, and it is tried again in the next round.
      this.#failed = this.#watching = true;
      return { problem: problemOf(error) };
    }
    this.#after.set(path, entry);
    this.#watching ||= entry.stamp !== undefined;
    return entry.result as FileResult<T>;
  }

  summary(): Pick<ReadReply, 'memo' | 'watching' | 'stuckOn' | 'avoided'> {
    const entries = this.#failed ? new Map([...this.#before, ...this.#after]) : this.#after;
    return {
      memo: JSON.stringify([...entries]),
      watching: this.#watching,
      stuckOn: this.#stuckOn,
      avoided: this.#avoided,
    };
  }

  readonly #onMount: OnMount = (mount, operation) => {
    if (this.#stuckOn !== undefined) return Promise.reject(new Refused('skipped'));
    if (this.#request.avoid.includes(mount)) {
      this.#avoided = mount;
      return Promise.reject(new Refused('skipped'));
    }
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#stuckOn = mount;
        reject(new Refused('timeout'));
      }, this.#timeoutMs);
      operation()
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  };

  async #look<T>(path: Bytes, spec: FileSpec<T>, known: Entry | undefined): Promise<Entry> {
    if (!path.startsWith('/') || path.includes('\0')) return { mount: '/', result: { problem: 'missing' } };
    let mount = known?.mount ?? (await this.#mounts.mountOf(dirname(path), this.#onMount));
    let isLink = known?.isLink;
    try {
      let stats = await this.#onMount(mount, () => (isLink ? stat : lstat)(toPath(path)));
      if (stats.isSymbolicLink()) {
        isLink = true;
        mount = await this.#mounts.mountOf(path, this.#onMount);
        stats = await this.#onMount(mount, () => stat(toPath(path)));
      }
      const stamp = stampOf(stats);
      if (known?.stamp === stamp) return known;
      this.#check(stats, spec);
      if (this.#isLeftover(stats, spec)) return { mount, isLink, stamp, result: { problem: 'leftover' } };
      return { mount, isLink, ...(await this.#load(path, mount, spec)) };
    } catch (error) {
      const problem = problemOf(error);
      // A lack of permission is usually there to stay, unless the file could be read before.
      const isLasting = !isReadFailure(problem) || (problem === 'not_permitted' && known?.stamp === undefined);
      if (!isLasting) throw error;
      return { mount, isLink, result: { problem } };
    }
  }

  #check(stats: Stats, spec: FileSpec<unknown>): void {
    if (!stats.isFile()) throw new Refused('not_regular');
    if (stats.uid !== this.#request.job.uid) throw new Refused('not_owner');
    if (stats.size > spec.limit && !spec.tail) throw new Refused('too_large');
  }

  #isLeftover(stats: Stats, spec: FileSpec<unknown>): boolean {
    return spec.thisAttempt === true && stats.mtimeMs / 1000 < (this.#request.job.startTime ?? 0) - CLOCK_SLACK;
  }

  async #load<T>(path: Bytes, mount: Bytes, spec: FileSpec<T>): Promise<Pick<Entry, 'stamp' | 'result'>> {
    const file = await this.#onMount(mount, () => open(toPath(path), OPEN_FLAGS));
    try {
      // Again, on the descriptor: the owner can swap the file between the two calls.
      const stats = await this.#onMount(mount, () => file.stat());
      this.#check(stats, spec);
      const buffer = Buffer.allocUnsafe(Math.min(stats.size, spec.limit));
      const position = stats.size - buffer.length;
      const { bytesRead } = await this.#onMount(mount, () => file.read(buffer, 0, buffer.length, position));
      // A short read means that the file was truncated meanwhile, and half a number is a wrong number.
      const content = buffer.subarray(0, bytesRead === buffer.length ? bytesRead : 0);
      const value = spec.parse(content, position > 0 && content.length > 0);
      return { stamp: stampOf(stats), result: { value, writtenAt: stats.mtimeMs / 1000 } };
    } finally {
      // After a timeout the whole process goes, and the descriptor with it.
      if (this.#stuckOn === undefined) await this.#onMount(mount, () => file.close());
    }
  }
}
