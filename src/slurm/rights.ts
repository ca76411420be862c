import type { Rights } from '../model/site.js';
import type { RunCommand } from './command.js';
import { matchingLines } from './lines.js';

/** A user whom the accounting database does not know has no rights. */
export async function readRights(run: RunCommand, user: string, signal: AbortSignal): Promise<Rights> {
  const args = ['-nP', 'show', 'user', `names=${user}`, 'withcoord', 'format=AdminLevel,Coordinators'];
  const [[level = '', accounts = ''] = []] = await run(
    'sacctmgr',
    args,
    matchingLines('sacctmgr', /^([A-Za-z ]+)\|(.*)$/),
    signal,
  );
  return { isOperator: /^(?:Operator|Admin)/.test(level), coordinates: accounts.split(',').filter(Boolean) };
}
