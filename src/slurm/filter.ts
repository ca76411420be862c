/** An empty list does not narrow. */
export interface JobFilter {
  readonly users: readonly string[];
  readonly accounts: readonly string[];
  readonly partitions: readonly string[];
}

/** squeue and sacct both accept these spellings. */
export function filterArguments({ users, accounts, partitions }: JobFilter): string[] {
  return Object.entries({ '--user': users, '--account': accounts, '--partition': partitions })
    .filter(([, values]) => values.length > 0)
    .map(([flag, values]) => `${flag}=${values.join(',')}`);
}

/** What Slurm's commands do with those arguments. */
export function matchesFilter(job: Record<'user' | 'account' | 'partition', string>, filter: JobFilter): boolean {
  const allows = (wanted: readonly string[], value: string): boolean =>
    wanted.length === 0 || value.split(',').some((name) => wanted.includes(name));
  const accounts = filter.accounts.map((account) => account.toLowerCase());
  return (
    allows(filter.users, job.user) &&
    allows(accounts, job.account.toLowerCase()) &&
    allows(filter.partitions, job.partition)
  );
}
