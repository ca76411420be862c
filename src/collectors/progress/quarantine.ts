import type { Bytes } from '../../util/text.js';

/**
 * Remembers what has hung. A timeout closes the mount to every job, and marks the job as a suspect.
 * Any job that answers there opens the mount again, while each suspect stays out until its own files answer:
 * on Lustre, one dead storage target hangs some files of a mount and no others.
 */
export class Quarantine {
  readonly #closed = new Set<Bytes>();
  /** The mount of each suspect, the one that has waited longest first. */
  readonly #suspects = new Map<string, Bytes>();

  get hungReads(): number {
    return this.#suspects.size;
  }

  get closedMounts(): Bytes[] {
    return [...this.#closed];
  }

  isSuspect(job: string): boolean {
    return this.#suspects.has(job);
  }

  /** The mounts that this job's next read must leave alone. */
  avoidFor(job: string): Bytes[] {
    const own = this.#suspects.get(job);
    return own === undefined ? [...this.#closed] : [...this.#closed, own];
  }

  /** Returns whether the mount was open until now. */
  timedOut(job: string, mount: Bytes): boolean {
    this.suspect(job, mount);
    const wasOpen = !this.#closed.has(mount);
    this.#closed.add(mount);
    return wasOpen;
  }

  /** Puts the job last in line for a probe. */
  suspect(job: string, mount: Bytes): void {
    this.#suspects.delete(job);
    this.#suspects.set(job, mount);
  }

  /** Returns whether the mount was closed until now. */
  answered(job: string, mount: Bytes): boolean {
    if (this.#suspects.get(job) === mount) this.#suspects.delete(job);
    return this.#closed.delete(mount);
  }

  /** Of the jobs that avoided a mount, those to probe it with, in order: one that has not hung, then the suspects. */
  probeOrder(mount: Bytes, jobs: readonly string[]): string[] {
    const waiting = new Set(jobs);
    const suspects = [...this.#suspects].filter(([job, on]) => on === mount && waiting.has(job)).map(([job]) => job);
    const innocent = this.#closed.has(mount) ? jobs.find((job) => !this.#suspects.has(job)) : undefined;
    if (innocent !== undefined) return [innocent, ...suspects];
    // Where all have hung elsewhere, one of them must do, or the mount would stay closed.
    return suspects.length > 0 ? suspects : jobs.slice(0, 1);
  }

  forget(job: string): void {
    this.#suspects.delete(job);
  }
}
