import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { expect, onTestFinished } from 'vitest';
import { eventually, scratch } from './scratch.js';

/** A real mount that can hang. `source` holds the same files, and never does. Needs root and bindfs. */
export async function hangableMount() {
  const [source, point] = [scratch(), scratch()];
  const server = spawn('bindfs', ['-f', '-o', 'attr_timeout=0,entry_timeout=0', source, point], { stdio: 'ignore' });
  await once(server, 'spawn');
  const exited = once(server, 'exit');
  const resume = () => server.kill('SIGCONT');
  // Hooks run in reverse, so this comes before the directories are removed.
  onTestFinished(async () => {
    resume();
    spawnSync('umount', ['--lazy', point]);
    server.kill('SIGKILL');
    await exited;
  });
  await eventually(() => expect(readFileSync('/proc/self/mountinfo', 'utf8')).toContain(` ${point} `));
  // The mount is listed before bindfs has greeted the kernel. A test must not stop it in between.
  await readdir(point);
  return { source, point, hang: () => server.kill('SIGSTOP'), resume };
}
