// The simulated jobs' side of the file system. It is a process of its own, as real jobs are,
// and it removes its directory when its parent goes, however that happens.

import { mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Demo, lastAdvance, runningJobs } from './cluster.js';
import { filesOf } from './job-output.js';

const JOBS_PER_SECOND = 1000;

const demo: Demo = JSON.parse(process.argv[2] ?? '');
let written = new Map<string, string>();

function advance(): void {
  const files = new Map<string, string>();
  for (const run of runningJobs(demo, Date.now() / 1000)) {
    const now = Date.now() / 1000;
    for (const [path, content] of Object.entries(filesOf(run, now))) {
      files.set(path, content);
      if (written.get(path) === content) continue;
      if (!written.has(path)) mkdirSync(dirname(path), { recursive: true });
      writeFileSync(`${path}.new`, content);
      utimesSync(`${path}.new`, now, lastAdvance(run, now));
      renameSync(`${path}.new`, path);
    }
  }
  for (const path of written.keys()) if (!files.has(path)) rmSync(path, { force: true });
  written = files;
  setTimeout(advance, 1000 * Math.max(1, demo.size / JOBS_PER_SECOND));
}

function end(): void {
  rmSync(demo.directory, { recursive: true, force: true });
  process.exit(0);
}

for (const event of ['disconnect', 'SIGTERM', 'SIGHUP']) process.on(event, end);
process.on('SIGINT', () => {});
advance();
process.send?.('ready', (error: Error | null) => error && end());
