#!/usr/bin/env node
import { codeOf, UserError } from './util/errors.js';
import { keepHeapSmall } from './util/heap.js';
import { printable } from './util/text.js';

/** After a signal, the process ends by this time whatever is still under way. */
const STOP_DEADLINE_MS = 4000;

const stop = new AbortController();
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
  process.on(signal, () => {
    stop.abort();
    // Not process.exit(), which would wait for a write to a state directory that hangs.
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), STOP_DEADLINE_MS).unref();
  });
}
// As in `… | head`.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
  stop.abort();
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
