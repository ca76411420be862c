import { spawnSync } from 'node:child_process';
import { constants, ftruncateSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '../util/errors.js';
import type { Logger } from '../util/log.js';

/** On a restart, the last daemon may still be saving its state. */
const WAIT_SECONDS = 2;
const HELD_EXIT_CODE = 100;

/**
 * Node has no flock(2), so util-linux's command calls it on our descriptor. The lock belongs to the open file, so it
 * outlasts the command, and the kernel drops it however this process ends. No pid or clock has to be trusted.
 */
function tryLock(descriptor: number): boolean {
  const options = ['--exclusive', `--timeout=${WAIT_SECONDS}`, `--conflict-exit-code=${HELD_EXIT_CODE}`];
  const { status, error, stderr } = spawnSync('flock', [...options, '3'], {
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? '/usr/local/bin'}` },
    encoding: 'utf8',
  });
  if (status === 0 || status === HELD_EXIT_CODE) return status === 0;
  throw error ?? new Error(stderr.trim());
}

/** Only for the next daemon's error message, so a full disk does not matter. */
function nameHolder(descriptor: number): void {
  try {
    ftruncateSync(descriptor);
    writeFileSync(descriptor, `pid ${process.pid} on ${hostname()}\n`);
  } catch {}
}

/** Keeps other daemons out of the directory until this process ends. Where nothing can be locked, it only warns. */
export function lockStateDirectory(directory: string, log: Logger): void {
  const file = join(directory, 'daemon.lock');
  let holder: string;
  try {
    const descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW, 0o600);
    if (tryLock(descriptor)) {
      nameHolder(descriptor);
      return;
    }
    holder = readFileSync(descriptor, 'utf8').trim();
  } catch (error) {
    log.warn({ file, cause: messageOf(error) }, 'cannot lock the state directory; see that no other daemon uses it');
    return;
  }
  throw new UserError(
    `another daemon${holder && ` (${holder})`} is already using ${directory}; stop it, or give this one its own --state.dir`,
  );
}
