// Runs in each reader process. It delays every file operation, and notes its path.

import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { setTimeout } from 'node:timers/promises';

type Operations = Record<string, (...args: unknown[]) => Promise<unknown>>;

const notes = fs.openSync(process.env.BENCH_NOTES ?? '', 'a');

/** Its length is the delay in milliseconds. It is opened now, before the reader gives up root. */
const delays = fs.openSync(`${process.env.BENCH_NOTES}.delay`, 'r');

function slowDown(owner: unknown, names: readonly string[], openedPath?: unknown): void {
  const operations = owner as Operations;
  for (const name of names) {
    const original = operations[name]?.bind(owner);
    operations[name] = async (...args) => {
      fs.writeSync(notes, `${openedPath ?? args[0]}\n`);
      const delay = fs.fstatSync(delays).size;
      if (delay > 0) await setTimeout(delay);
      const result = await original?.(...args);
      if (name === 'open') slowDown(result, ['stat', 'read', 'close'], args[0]);
      return result;
    };
  }
}

slowDown(fs.promises, ['lstat', 'stat', 'readlink', 'open']);
syncBuiltinESMExports();
