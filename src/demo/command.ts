// Stands in for Slurm's commands: node command.js DEMO_JSON COMMAND ARGUMENTS…

import { once } from 'node:events';
import type { CommandName } from '../slurm/command.js';
import type { Demo } from './cluster.js';
import { sacct } from './sacct.js';
import { squeue } from './squeue.js';
import { sstat } from './sstat.js';

function scontrol(demo: Demo): string[] {
  return [
    'ClusterName             = simulated-demo\n',
    'JobAcctGatherType       = jobacct_gather/linux\n',
    'JobAcctGatherParams     = UsePss,OverMemoryKill\n',
    `SlurmUser               = demo(${demo.uid})\n`,
    'SLURM_VERSION           = simulated\n',
  ];
}

const COMMANDS: Record<CommandName, (demo: Demo, args: readonly string[], now: number) => Iterable<string>> = {
  squeue,
  sstat,
  sacct,
  scontrol,
};

const [state = '', command, ...args] = process.argv.slice(2);
let text = '';
for (const line of COMMANDS[command as CommandName](JSON.parse(state), args, Math.floor(Date.now() / 1000))) {
  text += line;
  if (text.length < 2 ** 16) continue;
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  text = '';
}
process.stdout.write(text);
