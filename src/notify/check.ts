import type { CheckLine } from '../runtime/collector.js';
import { messageOf } from '../util/errors.js';
import type { Channel } from './channel.js';
import { TEST_MESSAGE } from './message.js';

const FIXES = {
  mail: 'check --notify.smtp-url, with .smtp-password-file and .smtp-ca-file',
  webhook: "check the webhook's address, and that this host may reach it",
} as const;

/** With `sendsTest`, each channel gets a message. With @DOMAIN, that goes to `caller`. */
export function checkChannels(channels: readonly Channel[], caller: string, sendsTest: boolean): Promise<CheckLine[]> {
  const tryOut = async ({ kind, label, send }: Channel): Promise<CheckLine> => {
    if (!sendsTest) return { level: 'ok', text: `${label} is set; \`check --notify\` sends a test` };
    return send(TEST_MESSAGE, caller).then(
      () => ({ level: 'ok', text: `${label} took a test message` }),
      (error) => ({ level: 'FAIL', text: `${label}: ${messageOf(error)}`, fix: FIXES[kind] }),
    );
  };
  return Promise.all(channels.map(tryOut));
}
