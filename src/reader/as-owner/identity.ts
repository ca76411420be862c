import type { JobRef } from '../../progress/sources/source.js';

export type Owner = Pick<JobRef, 'user' | 'uid' | 'gid'>;

const NO_GROUP = 65_534;

/** The real uid stays 0 while the effective one changes, which also keeps the job's owner from signalling the reader. */
const STARTED_AS_ROOT = process.getuid?.() === 0;

/** Jobs with the same key can be read side by side in one process. */
export function identityKey(job: Owner): string {
  return STARTED_AS_ROOT ? `${job.uid}:${job.gid}` : '';
}

let current: string | undefined;

/** Takes on the job owner's identity. It changes every thread, so no other user's read may be under way. */
export function becomeOwner(job: Owner): void {
  const key = identityKey(job);
  if (!STARTED_AS_ROOT || key === current) return;
  // Node has these on every POSIX system, and types initgroups nowhere.
  const posix = process as Required<NodeJS.Process> & { initgroups(user: string, group: number): void };
  const gid = job.gid ?? NO_GROUP;
  current = undefined;
  posix.seteuid(0);
  posix.initgroups(job.user, gid);
  posix.setegid(gid);
  posix.seteuid(job.uid);
  current = key;
}
