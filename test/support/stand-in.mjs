// Stands in for a Slurm command: node stand-in.mjs DIRECTORY COMMAND ARGUMENTS…
import { appendFileSync, readFileSync } from 'node:fs';
import { sacctText } from './sacct-rows.mjs';

const [directory, command, ...args] = process.argv.slice(2);
const state = JSON.parse(readFileSync(`${directory}/state.json`, 'utf8'));
appendFileSync(`${directory}/calls`, `${JSON.stringify([command, ...args])}\n`);
const after = (flag) => args[args.indexOf(flag) + 1];

function output() {
  if (command === 'sstat') {
    const ids = new Set(after('-j').split(','));
    return (state.steps ?? []).filter((line) => ids.has(line.split('.')[0])).map((line) => `${line}\n`);
  }
  if (command === 'sacct') return [sacctText(state.finished ?? [], args)];
  if (command === 'squeue') {
    const columns = after('-O')
      .split(',')
      .map((column) => column.split(':0'));
    return (state.jobs ?? []).map((job) => `${columns.map(([field, suffix]) => job[field] + suffix).join('')}\n`);
  }
  return [
    'ClusterName             = stand-in\n',
    'JobAcctGatherType       = jobacct_gather/cgroup\n',
    'SlurmUser               = slurm(64030)\n',
    'SLURM_VERSION           = 24.05.1\n',
  ];
}

const text = Buffer.from(output().join(''), 'latin1');
const half = text.subarray(0, Math.floor(text.length / 2) + 3);
const forever = (chunk) => process.stdout.write(chunk, (error) => error || forever(chunk));
const FAULTS = {
  none: () => process.stdout.write(text),
  hang: () => setInterval(() => {}, 1000),
  down: () => {
    process.stderr.write('slurm_load_jobs error: Unable to contact slurm controller (connect failure)\n');
    process.exitCode = 1;
  },
  disabled: () => {
    process.stderr.write('Slurm accounting storage is disabled\n');
    process.exitCode = 1;
  },
  dies: () => process.stdout.write(half, () => process.kill(process.pid, 'SIGKILL')),
  cut: () => process.stdout.write(half),
  garbage: () => process.stdout.write('<html>\x00\xff maintenance</html>\n'),
  warns: () => {
    process.stderr.write(`${command}: error: Ignoring obsolete FastSchedule=1 option\n`);
    process.stdout.write(Buffer.concat([Buffer.from('*** maintenance on Monday ***\n'), text]));
  },
  endless: () => forever(Buffer.alloc(2 ** 16, 'x')),
};
FAULTS[state.faults?.[command] ?? 'none']();
