import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratch } from './scratch.js';

const SCRIPT = fileURLToPath(new URL('stand-in.mjs', import.meta.url));

/** Slurm's commands, answering from a state that the test sets. For what real Slurm cannot be made to do. */
export function standIn(initial) {
  const directory = scratch();
  for (const command of ['squeue', 'sstat', 'sacct', 'scontrol']) {
    const script = `#!/bin/sh\nexec '${process.execPath}' '${SCRIPT}' '${directory}' ${command} "$@"\n`;
    writeFileSync(join(directory, command), script, { mode: 0o755 });
  }
  let state = {};
  const set = (changes) => {
    state = { ...state, ...changes };
    writeFileSync(join(directory, 'state.new'), JSON.stringify(state));
    renameSync(join(directory, 'state.new'), join(directory, 'state.json'));
  };
  set(initial);
  const calls = (command) => {
    const log = existsSync(join(directory, 'calls')) ? readFileSync(join(directory, 'calls'), 'utf8') : '';
    const all = log.split('\n').filter(Boolean);
    return all.map((line) => JSON.parse(line)).filter(([name]) => name === command);
  };
  return { env: { PATH: directory }, set, calls };
}
