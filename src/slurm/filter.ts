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
