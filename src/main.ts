#!/usr/bin/env node
import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { codeOf, UserError } from './util/errors.js';
import { keepHeapSmall } from './util/heap.js';
import { printable } from './util/text.js';

/** After a signal, the process ends by this time whatever is still under way. */
const STOP_DEADLINE_MS = 4000;

const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
const stop = new AbortController();

function stopSoon(): void {
  stop.abort();
  // Not process.exit(), which would wait for a write to a state directory that hangs.
  setTimeout(() => process.kill(process.pid, 'SIGKILL'), STOP_DEADLINE_MS).unref();
}

process.on('SIGTERM', stopSoon).on('SIGINT', stopSoon);
// A hang-up ends only what runs on a terminal. Node forgets at start-up that nohup had the signal ignored,
// but nohup also takes every standard stream off the terminal.
process.on('SIGHUP', () => terminals.length > 0 && stopSoon());
// EPIPE as in `… | head`; EIO from a terminal that has been closed.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE' && !(codeOf(error) === 'EIO' && terminals.includes(1))) throw error;
  stop.abort();
});
// There is nowhere left to report this.
process.stderr.on('error', () => {});
// On exit Node restores each terminal's settings, and aborts if that terminal has been closed.
process.on('exit', () => {
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
});

keepHeapSmall();
const { createProgram } = await import('./cli/program.js');
try {
  await createProgram(stop.signal).parseAsync();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  process.stderr.write(`error: ${printable(error.message)}\n`);
  process.exitCode = 1;
}
