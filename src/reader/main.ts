// The reader process: the only code that touches a job's files. The daemon may kill it at any moment.

import { getPriority, setPriority } from 'node:os';
import { searchSources } from '../progress/sources/index.js';
import { batched } from '../util/batch.js';
import { becomeOwner } from './as-owner/identity.js';
import { GuardedFiles } from './as-owner/job-files.js';
import { MountResolver } from './as-owner/mounts.js';
import { WaitMeter } from './as-owner/waiting.js';
import type { FromReader, ReaderSettings, ReadReply, ReadRequest, ToReader } from './protocol.js';

const NICENESS = 5;

// Scrapes, and the people on a login node, come first.
setPriority(Math.max(getPriority(), NICENESS));
// A missing file is routine, and nobody reads its error's stack.
Error.stackTraceLimit = 0;

const settings: ReaderSettings = JSON.parse(process.argv[2] ?? '');
const mounts = new MountResolver();

// process.exit() would wait for a thread that is stuck in a read.
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

const send = batched<FromReader>((messages) => process.send?.(messages, (error: Error | null) => error && die()));
const meter = new WaitMeter((isWaiting) => send(isWaiting ? 'waiting' : 'alive'));

async function read(request: ReadRequest): Promise<ReadReply> {
  const files = new GuardedFiles(request, settings.timeout, mounts);
  try {
    becomeOwner(request.job);
    return Object.assign(await searchSources({ job: request.job, files, settings: settings.sources }), files.summary());
  } catch {
    // The error's text could quote the file, so it stays here.
    return { findings: [{ source: 'file', outcome: 'reader_failed' }], facts: {}, ...files.summary() };
  }
}

async function answer({ id, request }: ToReader): Promise<void> {
  meter.count(1);
  send({ id, reply: await read(request) });
  meter.count(-1);
}

process.on('message', (messages: ToReader[]) => {
  for (const message of messages) void answer(message);
});
process.on('disconnect', die);
// Ctrl-C reaches the whole process group, and the daemon decides what ends.
process.on('SIGINT', () => {});
send('alive');
