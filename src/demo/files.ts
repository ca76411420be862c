import { chownSync, mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Demo, lastAdvance, runningJobs } from './cluster.js';
import { filesOf } from './job-output.js';

/** The simulated jobs' side of the file system. */
export class SimulatedFiles {
  readonly #demo: Demo;
  #written = new Map<string, string>();

  constructor(demo: Demo) {
    this.#demo = demo;
  }

  /** Writes what has changed, and removes the files of jobs that have ended. `clock` gives Unix time. */
  advance(clock: () => number): void {
    const files = new Map<string, string>();
    for (const run of runningJobs(this.#demo, clock())) {
      const now = clock();
      for (const [path, content] of Object.entries(filesOf(run, now))) {
        files.set(path, content);
        if (this.#written.get(path) === content) continue;
        if (!this.#written.has(path)) mkdirSync(dirname(path), { recursive: true });
        writeFileSync(`${path}.new`, content);
        if (run.uid !== this.#demo.uid) chownSync(`${path}.new`, run.uid, this.#demo.gid);
        utimesSync(`${path}.new`, now, lastAdvance(run, now));
        renameSync(`${path}.new`, path);
      }
    }
    for (const path of this.#written.keys()) if (!files.has(path)) rmSync(path, { force: true });
    this.#written = files;
  }
}
