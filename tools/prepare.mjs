// JavaScript, because it runs before any build tool is installed.
//
// npm runs this after `npm ci`, before `npm pack`, and twice in its temporary clone when it installs from a git URL.
//
// With `npm install -g`, the install that should give that clone its build tools inherits the -g. So it brings no
// tools, and it replaces the half-installed package with a link to the clone, which is about to be deleted. Both are
// mended here. It is also why package.json bundles the dependencies: unbundled, npm unpacks them there meanwhile.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const { env } = process;
const here = realpathSync('.');

/** @param {string[]} args */
function npm(...args) {
  const local = ['--global=false', '--location=project', `--prefix=${here}`];
  // Standard output belongs to the caller: `npm pack` prints the tarball's name there.
  execFileSync(process.execPath, [env.npm_execpath ?? '', ...args, ...local], { stdio: ['ignore', 2, 2] });
}

function removeLinkToClone() {
  const destination = join(env.npm_config_global_prefix ?? '', 'lib/node_modules', env.npm_package_name ?? '');
  if (!existsSync(destination) || realpathSync(destination) !== here) return;
  unlinkSync(destination);
  mkdirSync(destination);
}

const isSecondRunInClone = basename(here).startsWith('git-clone') && existsSync('dist');
if (isSecondRunInClone) {
  removeLinkToClone();
} else {
  if (!existsSync('node_modules')) npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
  npm('run', 'build');
}
