// The reader process: the only code that touches a job's files. The daemon may kill it at any moment.

import { searchSources } from '../sources/index.js';
import { becomeOwner } from './identity.js';
import { GuardedFiles } from './job-files.js';
import { MountResolver } from './mounts.js';
import type { FromReader, ReaderSettings, ReadReply, ReadRequest, ToReader } from './protocol.js';

const HEARTBEAT_MS = 1000;

const settings: ReaderSettings = JSON.parse(process.argv[2] ?? '');
const mounts = new MountResolver();

// process.exit() would wait for a thread that is stuck in a read.
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

function send(message: FromReader): void {
  process.send?.(message, (error: Error | null) => error && die());
}

async function read(request: ReadRequest): Promise<ReadReply> {
  const files = new GuardedFiles(request, settings.timeout, mounts);
  try {
    becomeOwner(request.job);
    return { ...(await searchSources({ job: request.job, files, settings: settings.sources })), ...files.summary() };
  } catch {
    // The error's text could quote the file, so it stays here.
    return { findings: [{ source: 'file', outcome: 'reader_failed' }], facts: {}, ...files.summary() };
  }
}

let underWay = 0;
process.on('message', async ({ id, request }: ToReader) => {
  underWay++;
  send({ id, reply: await read(request) });
  underWay--;
});
process.on('disconnect', die);
// Ctrl-C reaches the whole process group, and the daemon decides what ends.
process.on('SIGINT', () => {});
setInterval(() => underWay > 0 && send('alive'), HEARTBEAT_MS);
send('alive');
