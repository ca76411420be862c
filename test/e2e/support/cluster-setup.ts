import { chmodSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const SANDBOX = fileURLToPath(new URL('slurm-sandbox', import.meta.url));
export const USERS = ['spe-test1', 'spe-test2'];

/** Ordinary users may not be able to read the checkout, so they get a copy of the built program. */
async function copyProgram(target) {
  const { stdout } = await execa('npm', ['ls', '--omit=dev', '--all', '--parseable']);
  const [root, ...modules] = stdout.split('\n');
  for (const path of [join(root, 'dist'), join(root, 'package.json'), ...modules]) {
    cpSync(path, join(target, relative(root, path)), { recursive: true });
  }
  await execa('chmod', ['-R', 'a+rX', target]);
}

export default async function setUp({ provide }) {
  if (process.getuid() !== 0) throw new Error('the end-to-end tests start a Slurm cluster, which needs root');
  const root = mkdtempSync(join(tmpdir(), 'spe-e2e-'));
  chmodSync(root, 0o755);
  const created = [];
  for (const user of USERS) {
    if (!(await execa('id', [user], { reject: false })).failed) continue;
    await execa('useradd', ['--no-create-home', user]);
    created.push(user);
  }
  const tearDown = async () => {
    await execa(SANDBOX, ['down', join(root, 'slurm')], { reject: false });
    for (const user of created) await execa('userdel', [user], { reject: false });
    rmSync(root, { recursive: true, force: true });
  };
  try {
    await copyProgram(join(root, 'program'));
    const env = { SANDBOX_PORT: process.env.SANDBOX_PORT ?? '17817' };
    await execa(SANDBOX, ['up', join(root, 'slurm')], { env, stdout: 'ignore', stderr: 'inherit' });
  } catch (error) {
    await tearDown();
    throw error;
  }
  provide('root', root);
  return tearDown;
}
