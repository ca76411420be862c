import { isPrivileged } from '../config/scope.js';
import type { Site } from '../model/site.js';
import { SlurmError } from '../slurm/error.js';
import type { Collector, Deps } from './collector.js';

/** The first of these kinds of PrivateData that keeps things from the caller. */
function hiddenBy(
  kinds: readonly string[],
  { caller }: Pick<Deps, 'caller'>,
  site: Site | undefined,
): string | undefined {
  if (isPrivileged(caller, site) || site?.callerRights?.isOperator) return undefined;
  return kinds.find((kind) => site?.privateData.includes(kind));
}

/**
 * A collector that only asks Slurm about the cluster. Under one of the `privateData` kinds, Slurm would answer with a
 * part or with nothing, which must not pass for the whole.
 */
export function clusterCollector<Data>(
  deps: Pick<Deps, 'caller' | 'config'>,
  privateData: readonly string[],
  read: (signal: AbortSignal) => Promise<Data>,
): Collector<Data> {
  return {
    timeout: 2 * deps.config['slurm.timeout'] + 5,
    collect: async ({ site }, signal) => {
      const kind = hiddenBy(privateData, deps, site);
      if (kind) throw new SlurmError('unsupported', `PrivateData=${kind} hides this from ${deps.caller.name}`);
      const data = await read(signal).catch((error: unknown) => {
        throw error instanceof SlurmError && error.kind === 'not_installed'
          ? new SlurmError('unsupported', error.message)
          : error;
      });
      return { data };
    },
  };
}
