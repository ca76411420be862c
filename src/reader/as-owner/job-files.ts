import { constants, type Stats } from 'node:fs';
import { lstat, open, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isReadFailure, type Problem } from '../../model/outcomes.js';
import type { Excerpt, FileResult, FileSpec, JobFiles } from '../../progress/sources/source.js';
import { codeOf } from '../../util/errors.js';
import type { Bytes } from '../../util/text.js';
import type { ReadReply, ReadRequest } from '../protocol.js';
import { withDeadline } from './deadline.js';
import { type MountResolver, type Route, toPath } from './mounts.js';

/** What is remembered of one path between rounds. */
interface Entry extends Route {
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

function wasWrittenSince(known: Entry | undefined, stats: Stats): boolean {
  return known?.stamp !== undefined && known.stamp.split(':')[2] !== String(stats.mtimeMs);
}

function isWatched<T>({ stamp, result }: Entry, spec: FileSpec<T>): boolean {
  if (stamp === undefined) return false;
  return spec.watch === undefined || ('value' in result && spec.watch(result.value as T));
}

function excerptOf<T>(known: Entry | undefined, stats: Stats, start: number): Excerpt<T> {
  const [inode, size = 0] = known?.stamp?.split(':').map(Number) ?? [];
  const previous = known && 'value' in known.result ? (known.result.value as T) : undefined;
  return { start, previous, previousSize: inode === stats.ino && size < stats.size ? size : 0 };
}

/** One job's files for the length of one read. An unchanged file costs one stat, and a missing one nothing until a probe. */
export class GuardedFiles implements JobFiles {
  readonly #request: ReadRequest;
  readonly #timeoutMs: number;
  readonly #mounts: MountResolver;
  readonly #before: Map<Bytes, Entry>;
  readonly #after = new Map<Bytes, Entry>();
  readonly #failures = new Map<string, FileResult<never>>();
  #watching = false;
  #stuckOn: Bytes | undefined;
  #avoided: Bytes | undefined;

  constructor(request: ReadRequest, timeout: number, mounts: MountResolver) {
    this.#request = request;
    this.#timeoutMs = timeout * 1000;
    this.#mounts = mounts;
    this.#before = new Map(request.memo ? JSON.parse(request.memo) : []);
  }

  async read<T>(path: Bytes, spec: FileSpec<T>): Promise<FileResult<T>> {
    const key = `${spec.kind} ${path}`;
    const done = this.#after.get(key)?.result ?? this.#failures.get(key);
    if (done) return done as FileResult<T>;
    let entry = this.#before.get(key);
    try {
      if (entry === undefined || isWatched(entry, spec) || this.#request.probe)
        entry = await this.#look(path, spec, entry);
    } catch (error) {
      const failure = { problem: problemOf(error) };
      if (entry && failure.problem === 'timeout' && this.#stuckOn !== undefined) {
        // The path may have come to lead elsewhere since it was resolved.
        entry = { ...entry, via: [...new Set([...(entry.via ?? []), this.#stuckOn])] };
        this.#before.set(key, entry);
      }
      // A file that only probes look at is not worth losing what is known of it.
      if (entry === undefined || isWatched(entry, spec)) {
        this.#watching = true;
        this.#failures.set(key, failure);
        return failure;
      }
    }
    this.#after.set(key, entry);
    this.#watching ||= isWatched(entry, spec);
    return entry.result as FileResult<T>;
  }

  summary(): Pick<ReadReply, 'memo' | 'watching' | 'stuckOn' | 'avoided'> {
    // After a failure, all that was known stays for the next try.
    const entries = this.#failures.size > 0 ? new Map([...this.#before, ...this.#after]) : this.#after;
    return {
      memo: JSON.stringify([...entries]),
      watching: this.#watching,
      stuckOn: this.#stuckOn,
      avoided: this.#avoided,
    };
  }

  async #run<T>(path: Bytes, { mount, via = [] }: Route, run: () => Promise<T>): Promise<T> {
    if (this.#stuckOn !== undefined) throw new Refused('skipped');
    const avoided = [...via, mount].find((each) => this.#request.avoid.includes(each));
    if (avoided !== undefined) {
      this.#avoided = avoided;
      throw new Refused('skipped');
    }
    const answer = await withDeadline({ path, mount, run }, this.#timeoutMs, this.#mounts);
    if ('value' in answer) return answer.value;
    this.#stuckOn = answer.stuckOn;
    throw new Refused('timeout');
  }

  #routeOf(path: Bytes): Promise<Route> {
    return this.#mounts.routeOf(path, (mount, step) => this.#run(path, { mount }, step));
  }

  async #look<T>(path: Bytes, spec: FileSpec<T>, known: Entry | undefined): Promise<Entry> {
    if (!path.startsWith('/') || path.includes('\0')) return { mount: '/', result: { problem: 'missing' } };
    let isLink = known?.isLink;
    // Links and mounts change, but seldom enough to leave that to the probes.
    let route: Route =
      known && !this.#request.probe
        ? { mount: known.mount, via: known.via }
        : await this.#routeOf(isLink ? path : dirname(path));
    try {
      let stats = await this.#run(path, route, () => (isLink ? stat : lstat)(toPath(path)));
      if (stats.isSymbolicLink()) {
        isLink = true;
        route = await this.#routeOf(path);
        stats = await this.#run(path, route, () => stat(toPath(path)));
      }
      const stamp = stampOf(stats);
      if (known?.stamp === stamp) return { ...route, isLink, stamp, result: known.result };
      this.#check(stats, spec);
      // A file that is being written is this attempt's, whatever its server's clock says.
      if (this.#isBeforeStart(stats, spec) && !wasWrittenSince(known, stats))
        return { ...route, isLink, stamp, result: { problem: 'leftover' } };
      return { ...route, isLink, ...(await this.#load(path, route, spec, known)) };
    } catch (error) {
      const problem = problemOf(error);
      // A lack of permission is usually there to stay, unless the file could be read before.
      const isLasting = !isReadFailure(problem) || (problem === 'not_permitted' && known?.stamp === undefined);
      if (!isLasting) throw error;
      return { ...route, isLink, result: { problem } };
    }
  }

  #check(stats: Stats, spec: FileSpec<unknown>): void {
    if (!stats.isFile()) throw new Refused('not_regular');
    if (stats.uid !== this.#request.job.uid) throw new Refused('not_owner');
    if (stats.size > spec.limit && !spec.tail) throw new Refused('too_large');
  }

  #isBeforeStart(stats: Stats, spec: FileSpec<unknown>): boolean {
    return spec.thisAttempt === true && stats.mtimeMs / 1000 < (this.#request.job.startTime ?? 0) - CLOCK_SLACK;
  }

  async #load<T>(
    path: Bytes,
    route: Route,
    spec: FileSpec<T>,
    known: Entry | undefined,
  ): Promise<Pick<Entry, 'stamp' | 'result'>> {
    const file = await this.#run(path, route, () => open(toPath(path), OPEN_FLAGS));
    try {
      // Again, on the descriptor: the owner can swap the file between the two calls.
      const stats = await this.#run(path, route, () => file.stat());
      this.#check(stats, spec);
      const buffer = Buffer.allocUnsafe(Math.min(stats.size, spec.limit));
      const position = stats.size - buffer.length;
      const { bytesRead } = await this.#run(path, route, () => file.read(buffer, 0, buffer.length, position));
      // A short read means that the file was truncated meanwhile, and half a number is a wrong number.
      const content = buffer.subarray(0, bytesRead === buffer.length ? bytesRead : 0);
      const value = spec.parse(content, excerptOf(known, stats, content.length > 0 ? position : 0));
      const writtenAt = this.#isBeforeStart(stats, spec) ? undefined : stats.mtimeMs / 1000;
      return { stamp: stampOf(stats), result: { value, writtenAt } };
    } finally {
      // After a timeout the whole process goes, and the descriptor with it.
      if (this.#stuckOn === undefined) await this.#run(path, route, () => file.close());
    }
  }
}
