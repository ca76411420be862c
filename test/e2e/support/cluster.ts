import { chownSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, inject } from 'vitest';
import { eventually } from '../../support/scratch.js';
import { SANDBOX, USERS } from './cluster-setup.js';

export const ROOT = inject('root');
export const SLURM_ENV = { SLURM_CONF: join(ROOT, 'slurm/slurm.conf') };

function account(name) {
  const id = (flag) => Number(execaSync('id', [flag, name]).stdout);
  return { name, uid: id('-u'), gid: id('-g') };
}

export const [USER1, USER2] = USERS.map(account);

/** Options for starting the built program against the cluster, as root or as a user. */
export function as(user) {
  return { main: join(ROOT, 'program/dist/main.js'), env: SLURM_ENV, cwd: '/', uid: user?.uid, gid: user?.gid };
}

export async function slurm(command, ...args) {
  return (await execa(command, args, { env: SLURM_ENV })).stdout;
}

/** A directory that only this user can enter. */
export function privateDirectory(user) {
  const directory = mkdtempSync(join(ROOT, 'work-'));
  chownSync(directory, user.uid, user.gid);
  return directory;
}

export async function submit(script, flags = [], { user = USER1, cwd = privateDirectory(user) } = {}) {
  const env = { ...SLURM_ENV, PATH: '/usr/local/bin:/usr/bin:/bin' };
  const options = { env, extendEnv: false, cwd, uid: user.uid, gid: user.gid, input: `#!/bin/bash\n${script}\n` };
  return { id: (await execa('sbatch', ['--parsable', ...flags], options)).stdout, cwd };
}

export async function cancelAll() {
  for (const { name } of [USER1, USER2]) await slurm('scancel', '--quiet', `--user=${name}`);
  await eventually(async () => expect(await slurm('squeue', '-h')).toBe(''), 90);
}

/** Runs `action` while slurmctld or slurmdbd is down. */
export async function without(daemon, action) {
  await execa(SANDBOX, ['stop', join(ROOT, 'slurm'), daemon]);
  try {
    await action();
  } finally {
    await execa(SANDBOX, ['start', join(ROOT, 'slurm'), daemon], { stdio: 'ignore' });
  }
}
