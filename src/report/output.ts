import { randomBytes } from 'node:crypto';
import { constants, fstatSync, type Stats, writeFileSync } from 'node:fs';
import { access, open, readlink, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isatty } from 'node:tty';
import { codeOf, messageOf, UserError } from '../util/errors.js';
import { printable } from '../util/text.js';

/** The other end of the pipe was closed, as by `head`. */
export class ReaderLeft extends Error {}

const BATCH_CHARACTERS = 2 ** 16;
/** Behind these may be a regular file that the shell has opened, and which must not be replaced. */
const DESCRIPTOR = /^\/(dev\/stderr$|dev\/fd\/|proc\/\w+\/fd\/)/;

export function isStandardOutput(path: string): boolean {
  return ['-', '/dev/stdout', '/dev/fd/1'].includes(path);
}

/** A short report is one batch, so nothing of it is printed if it fails. */
async function* batches(pieces: AsyncIterable<string>, signal: AbortSignal): AsyncGenerator<string> {
  let batch = '';
  for await (const piece of pieces) {
    signal.throwIfAborted();
    batch += piece;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}

/** CSV keeps a job's name as it is, with any escape codes, which a terminal would obey. */
function suitedTo(descriptor: number, text: string): string {
  return isatty(descriptor) ? text.split(/\r?\n/).map(printable).join('\n') : text;
}

async function toStandardOutput(texts: AsyncIterable<string>): Promise<void> {
  const kind = fstatSync(1);
  const isStream = process.stdout.isTTY || kind.isFIFO() || kind.isSocket();
  for await (const text of texts) {
    // process.stdout would turn a full disk into an uncaught error.
    if (!isStream) writeFileSync(1, text);
    else
      await new Promise<void>((done, fail) =>
        process.stdout.write(suitedTo(1, text), (error) => (error ? fail(error) : done())),
      );
    // A terminal takes writes synchronously, and signals are seen only between turns of the event loop.
    await new Promise(setImmediate);
  }
}

async function toDevice(path: string, texts: AsyncIterable<string>): Promise<void> {
  const file = await open(path, 'a');
  try {
    for await (const text of texts) await file.writeFile(suitedTo(file.fd, text));
  } finally {
    await file.close();
  }
}

/** Unlike realpath, it follows a link to a file that does not exist yet. */
async function behindLinks(path: string): Promise<string> {
  const target = await readlink(path).catch(() => undefined);
  return target === undefined ? path : behindLinks(resolve(await realpath(dirname(path)), target));
}

async function replaceFile(path: string, earlier: Stats | undefined, texts: AsyncIterable<string>): Promise<void> {
  // A rename would replace a write-protected file.
  if (earlier) await access(path, constants.W_OK);
  const temporary = join(dirname(path), `.report-${randomBytes(6).toString('hex')}.tmp`);
  const file = await open(temporary, 'wx');
  try {
    // Some file systems have no modes.
    if (earlier) await file.chmod(earlier.mode & 0o777).catch(() => {});
    for await (const text of texts) await file.writeFile(text);
    await file.sync();
    await file.close();
    await rename(temporary, path);
  } finally {
    await file.close();
    await rm(temporary, { force: true });
  }
}

async function toPath(path: string, texts: AsyncIterable<string>): Promise<void> {
  const earlier = await stat(path).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
    return undefined;
  });
  if (DESCRIPTOR.test(path) || (earlier && !earlier.isFile())) return toDevice(path, texts);
  return replaceFile(await behindLinks(path), earlier, texts);
}

/** A file appears whole or not at all. It is opened before the first piece is asked for, so a bad path fails at once. */
export async function writeOutput(path: string, pieces: AsyncIterable<string>, signal: AbortSignal): Promise<void> {
  const texts = batches(pieces, signal);
  try {
    await (isStandardOutput(path) ? toStandardOutput(texts) : toPath(path, texts));
  } catch (error) {
    if (codeOf(error) === 'EPIPE') throw new ReaderLeft();
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    // Without the name of the temporary file.
    const reason = /^\w+: ([^,]+)/.exec(error.message)?.[1] ?? messageOf(error);
    throw new UserError(`cannot write ${isStandardOutput(path) ? 'to standard output' : path}: ${reason}`);
  }
}
