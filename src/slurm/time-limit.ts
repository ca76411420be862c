import type { RunCommand } from './command.js';
import { matchingLines } from './lines.js';
import { parseSlurmDuration } from './values.js';

/** In seconds, as of now. Undefined unless the job runs and has a limit. */
export async function readRunningLimit(run: RunCommand, id: string, signal: AbortSignal): Promise<number | undefined> {
  const args = ['--all', '--local', '--noheader', `--jobs=${id}`, '--format=%T %l'];
  const [[limit] = []] = await run('squeue', args, matchingLines('squeue', /^RUNNING (\S+)$/), signal);
  return limit === undefined ? undefined : parseSlurmDuration(limit);
}

/** By whole minutes. It adds to the limit as it is, so it cannot take back what someone has just granted. */
export async function raiseLimit(run: RunCommand, id: string, seconds: number, signal: AbortSignal): Promise<void> {
  await run(
    'scontrol',
    ['update', `JobId=${id}`, `TimeLimit=+${seconds / 60}`],
    matchingLines('scontrol', /./),
    signal,
  );
}
