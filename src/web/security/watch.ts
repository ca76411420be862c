import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../util/errors.js';
import type { Logger } from '../../util/log.js';
import { loadPolicy, type Policy } from './policy.js';

const RELOAD_MS = 2000;

function needsRestart(before: Policy, after: Policy): string | undefined {
  if (before.tls?.clientAuth !== after.tls?.clientAuth) return 'switching TLS on or off, or changing client_auth_type,';
  // A file that is caught half written must not open the door.
  if (before.tls?.context.ca && !after.tls?.context.ca) return 'removing the client CA';
  const isOpened = Object.keys(before.users).length > 0 && Object.keys(after.users).length === 0;
  return isOpened ? 'removing the last user' : undefined;
}

/** Reads the file and its certificates again and again. While they cannot be used, the last good policy holds. */
export function watchPolicy(file: string, initial: Policy, log: Logger, onChange: (policy: Policy) => void): void {
  let current = initial;
  let logged: string | undefined;
  const reload = async (): Promise<void> => {
    try {
      const policy = await loadPolicy(file);
      const change = needsRestart(current, policy);
      if (change) throw new Error(`${change} needs a restart`);
      logged = undefined;
      if (!isDeepStrictEqual(policy, current)) {
        onChange(policy);
        current = policy;
        log.info({ file }, 'reloaded the web configuration');
      }
    } catch (error) {
      const cause = messageOf(error);
      if (cause !== logged) log.error({ cause }, 'cannot reload the web configuration; the last good one holds');
      logged = cause;
    }
    timer.refresh();
  };
  const timer = setTimeout(reload, RELOAD_MS).unref();
}
