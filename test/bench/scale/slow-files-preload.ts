// Runs in each reader process. It delays every file operation, and notes its path.

import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { setTimeout } from 'node:timers/promises';

type Operations = Record<string, (...args: unknown[]) => unknown>;

const { fstatSync, writeSync } = fs;
const notes = fs.openSync(process.env.BENCH_NOTES ?? '', 'a');
/** Its length is the delay in milliseconds. It is opened now, before the reader gives up root. */
const delays = fs.openSync(`${process.env.BENCH_NOTES}.delay`, 'r');
const never = new Int32Array(new SharedArrayBuffer(4));
let lastPath: unknown;

function noteAndGetDelay(path: unknown): number {
  writeSync(notes, `${path}\n`);
  return fstatSync(delays).size;
}

function slowDown(owner: unknown, names: readonly string[], openedPath?: unknown): void {
  const operations = owner as Operations;
  for (const name of names) {
    const original = operations[name]?.bind(owner);
    operations[name] = async (...args) => {
      const delay = noteAndGetDelay(openedPath ?? args[0]);
      if (delay > 0) await setTimeout(delay);
      const result = await original?.(...args);
      if (name === 'open') slowDown(result, ['stat', 'read', 'close'], args[0]);
      return result;
    };
  }
}

function slowDownBlocking(names: readonly string[]): void {
  const operations = fs as unknown as Operations;
  for (const name of names) {
    const original = operations[name];
    operations[name] = (...args) => {
      lastPath = typeof args[0] === 'number' ? lastPath : args[0];
      if (String(lastPath).startsWith(process.env.BENCH_FILES ?? ''))
        Atomics.wait(never, 0, 0, noteAndGetDelay(lastPath));
      return original?.(...args);
    };
  }
}

slowDown(fs.promises, ['lstat', 'stat', 'readlink', 'open']);
slowDownBlocking(['lstatSync', 'statSync', 'readlinkSync', 'openSync', 'fstatSync', 'readSync', 'closeSync']);
syncBuiltinESMExports();
