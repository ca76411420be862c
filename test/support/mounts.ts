import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { expect, onTestFinished } from 'vitest';
import { eventually, scratch } from './scratch.js';

/** The state of each of a process's threads. T is stopped. */
function threadStates(pid) {
  const stateOf = (thread) => /^State:\s+(\w)/m.exec(readFileSync(`/proc/${pid}/task/${thread}/status`, 'utf8'))[1];
  return new Set(readdirSync(`/proc/${pid}/task`).map(stateOf));
}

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
  // One thread takes the signal and then stops the others. Until it gets to run, they go on answering.
  const hang = () => {
    server.kill('SIGSTOP');
    return eventually(() => expect(threadStates(server.pid)).toEqual(new Set('T')));
  };
  return { source, point, hang, resume };
}
