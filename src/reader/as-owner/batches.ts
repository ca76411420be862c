import { crc32 } from 'node:zlib';
import type { Reading } from '../../model/progress.js';
import type { JobRef, SourceSettings } from '../../progress/sources/source.js';
import type { Bytes } from '../../util/text.js';
import type { Batch, BatchItem, BatchReply, Change, ReadReply } from '../protocol.js';
import { BlockingFs, TooSlow } from './blocking-fs.js';
import { type FileCache, fromCheckpoint, hasHistory, toCheckpoint } from './file-cache.js';
import { GuardedFiles } from './job-files.js';
import { MountResolver } from './mounts.js';
import { type Become, searchJob } from './read-job.js';

/** A batch is cut short after this long, so that the daemon can tell a busy reader from one that hangs. */
const LONGEST_BATCH_MS = 100;
/** A mount is slow once this many more of its jobs were slow than quick. A busy processor delays single jobs, not runs of them. */
const SLOW_JOBS = 4;

interface KnownJob {
  job: JobRef;
  cache: FileCache;
  wasDamaged: boolean;
  /** Whether the cache has changed since the daemon's copy was made. */
  isAhead: boolean;
  /** Of the last reply: a checksum of all but its reading, and the reading. */
  outline: number | undefined;
  reading: Reading | undefined;
}

function readingOf({ findings }: ReadReply): Reading | undefined {
  const last = findings.at(-1);
  return last?.outcome === 'ok' ? last.reading : undefined;
}

function outlineOf({ findings, facts, watching, avoided }: ReadReply, reading: Reading | undefined): number {
  let text = `${watching} ${avoided} ${reading?.series} ${JSON.stringify(facts)}`;
  for (const { source, outcome, path } of findings) text += `\0${source} ${outcome} ${path}`;
  return crc32(text);
}

function isSame(a: Reading | undefined, b: Reading | undefined): boolean {
  return a && b ? a.fraction === b.fraction && JSON.stringify(a) === JSON.stringify(b) : a === b;
}

/** Reads batches of jobs with blocking calls. It remembers each job, and tells only what has changed. */
export class BatchReader {
  readonly #settings: SourceSettings;
  readonly #become: Become;
  readonly #fs = new BlockingFs();
  readonly #mounts = new MountResolver();
  readonly #jobs = new Map<number, KnownJob>();
  readonly #slowness = new Map<Bytes, number>();

  constructor(settings: SourceSettings, become: Become) {
    this.#settings = settings;
    this.#become = become;
  }

  read(batch: Batch): BatchReply {
    const deadline = performance.now() + LONGEST_BATCH_MS;
    for (const slot of batch.forget) this.#jobs.delete(slot);
    for (const item of batch.items) this.#learn(item);
    this.#fs.slowMounts = new Set(batch.slowMounts);
    const changes: Change[] = [];
    let done = 0;
    for (const { slot, probe = false } of batch.items) {
      const known = this.#jobs.get(slot);
      const change = known && this.#readJob(slot, known, probe, batch);
      if (change) changes.push(change);
      this.#judgeMounts(batch.patienceMs);
      done++;
      if (performance.now() > deadline) break;
    }
    return { done, changes, slowMounts: [...this.#fs.slowMounts] };
  }

  #learn({ slot, job, checkpoint, changed }: BatchItem): void {
    if (job) {
      const cache = fromCheckpoint(checkpoint);
      this.#jobs.set(slot, {
        job,
        cache: cache ?? [],
        wasDamaged: !cache,
        isAhead: !cache,
        outline: undefined,
        reading: undefined,
      });
    }
    const known = changed && this.#jobs.get(slot);
    if (known) known.job = { ...known.job, ...changed };
  }

  #readJob(slot: number, known: KnownJob, probe: boolean, { avoid }: Batch): Change | undefined {
    const visit = { job: known.job, cache: known.cache, probe, avoid };
    const files = new GuardedFiles(visit, this.#fs, this.#mounts);
    let reply: ReadReply;
    try {
      reply = searchJob(visit, files, this.#settings, this.#become);
    } catch (thrown) {
      if (!(thrown instanceof TooSlow)) throw thrown;
      this.#jobs.delete(slot);
      return {
        slot,
        slowMount: thrown.mount,
        checkpoint: known.cache.length > 0 ? toCheckpoint(known.cache) : undefined,
      };
    }

    const reading = readingOf(reply);
    const outline = outlineOf(reply, reading);
    const [isNew, hasMoved, wasDamaged] = [
      outline !== known.outline,
      !isSame(reading, known.reading),
      known.wasDamaged,
    ];
    known.cache = files.cache;
    known.isAhead ||= files.hasLoaded;
    // An older checkpoint is still right, so one is sent only now and then.
    const isDue = known.isAhead && (probe || isNew) && (wasDamaged || hasHistory(known.cache));
    const checkpoint = isDue ? toCheckpoint(known.cache) : undefined;
    known.isAhead &&= !isDue;
    known.wasDamaged = false;
    known.outline = outline;
    known.reading = reading;
    if (isNew) return { slot, checkpoint, reply: wasDamaged ? { ...reply, wasDamaged } : reply };
    return hasMoved || isDue ? { slot, checkpoint, reading } : undefined;
  }

  #judgeMounts(patienceMs: number): void {
    for (const [mount, waited] of this.#fs.waited) {
      const slowness = Math.max((this.#slowness.get(mount) ?? 0) + (waited > patienceMs ? 1 : -1), 0);
      this.#slowness.set(mount, slowness % SLOW_JOBS);
      if (slowness === SLOW_JOBS) this.#fs.slowMounts.add(mount);
    }
    this.#fs.waited.clear();
  }
}
