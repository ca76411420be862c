import { userInfo } from 'node:os';
import type { Site } from '../model/site.js';
import type { JobFilter } from '../slurm/filter.js';
import type { Config } from './settings.js';

/** Who runs the exporter. */
export interface Caller {
  readonly uid: number;
  readonly name: string;
}

export function currentCaller(): Caller {
  const uid = process.geteuid?.() ?? -1;
  try {
    return { uid, name: userInfo().username };
  } catch {
    // Containers often run under a uid that has no name.
    return { uid, name: String(uid) };
  }
}

/** Root and SlurmUser may ask Slurm about every job. */
export function isPrivileged(caller: Caller, site: Site | undefined): boolean {
  return caller.uid === 0 || caller.uid === site?.slurmUid;
}

/** Which jobs to watch: those that the filters name; without filters, all or the caller's own. */
export function resolveScope(config: Config, caller: Caller, site: Site | undefined): JobFilter {
  const users = config['slurm.user'] ?? [];
  const accounts = config['slurm.account'] ?? [];
  const partitions = config['slurm.partition'] ?? [];
  const filtered = accounts.length + partitions.length > 0;
  const everyone = config.all ?? (filtered || isPrivileged(caller, site));
  return { users: users.length > 0 || everyone ? users : [caller.name], accounts, partitions };
}

export function describeScope({ users, accounts, partitions }: JobFilter): string {
  return [
    users.length > 0 ? `jobs of ${users.join(', ')}` : 'jobs of all users',
    accounts.length > 0 ? ` in account ${accounts.join(', ')}` : '',
    partitions.length > 0 ? ` in partition ${partitions.join(', ')}` : '',
  ].join('');
}
