import { closest, distance } from 'fastest-levenshtein';
import { resolveScope } from '../config/scope.js';
import type { CheckLine } from '../runtime/collector.js';
import { SlurmError } from '../slurm/error.js';
import type { JobFilter } from '../slurm/filter.js';
import type { Session } from './session.js';

type Kind = keyof JobFilter;

const SINGULAR = { users: 'user', accounts: 'account', partitions: 'partition' } as const;

/** The known name that differs only in case, or else in a few letters. */
function nearMatch(name: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const lowered = known.map((each) => each.toLowerCase());
  const nearest = closest(name.toLowerCase(), lowered);
  const isNear = distance(name.toLowerCase(), nearest) <= Math.min(3, Math.ceil(name.length / 3));
  return isNear ? known[lowered.indexOf(nearest)] : undefined;
}

/** A user need not be in the accounting database, so only squeue can tell. */
function isUnknownUser(user: string, { slurm }: Session, stop: AbortSignal): Promise<boolean> {
  return slurm.jobs({ users: [user], accounts: [], partitions: [] }, stop).then(
    () => false,
    (error: unknown) => error instanceof SlurmError && error.kind === 'unknown_user',
  );
}

async function checkNames(
  kind: Kind,
  names: readonly string[],
  session: Session,
  stop: AbortSignal,
): Promise<CheckLine[]> {
  const { slurm, store, caller } = session;
  const noun = SINGULAR[kind];
  const queued = new Set(store.snapshot.jobs?.list.flatMap((job) => job[noun].split(',')));
  // Slurm ignores case in accounts only.
  const isAmong = (known: Iterable<string>, name: string): boolean =>
    [...known].some((each) => each === name || (kind === 'accounts' && each.toLowerCase() === name.toLowerCase()));
  const withoutJobs = names.filter((name) => !isAmong(queued, name));
  if (withoutJobs.length === 0) return [];

  const known = await slurm.names(kind, stop).catch((): string[] => []);
  const lines: CheckLine[] = [];
  for (const name of withoutJobs) {
    const isUnknown =
      kind === 'users' ? await isUnknownUser(name, session, stop) : known.length > 0 && !isAmong(known, name);
    if (!isUnknown) continue;
    const candidates = (kind === 'users' ? [...known, caller.name] : known).filter((each) => each !== name);
    const near = nearMatch(name, candidates);
    lines.push({
      level: 'warn',
      text: `Slurm shows no ${noun} ${name}${near === undefined ? '' : `; did you mean ${near}?`}`,
      fix: `correct --slurm.${noun}`,
    });
  }
  return lines;
}

/** squeue answers a misspelt name in a filter with an empty list. This names each, and what may have been meant. */
export async function checkFilter(session: Session, stop: AbortSignal): Promise<CheckLine[]> {
  const { config, caller, store } = session;
  // Without the site, Slurm is not answering, and each question would only wait for its timeout.
  if (config.demo || !store.snapshot.site) return [];
  const filter = { ...resolveScope(config, caller, store.snapshot.site), users: config['slurm.user'] ?? [] };
  const lines: CheckLine[] = [];
  for (const kind of ['users', 'accounts', 'partitions'] as const) {
    lines.push(...(await checkNames(kind, filter[kind], session, stop)));
  }
  return lines;
}
