import { decodeUserFile, readUserFile } from '../config/yaml-file.js';
import { UserError } from '../util/errors.js';
import type { Channel } from './channel.js';
import { type NotifyConfig, parseWebhook, WEBHOOK_EXPECTED, type Webhook } from './settings.js';
import { webhookChannel } from './webhook.js';

function webhooksIn(file: string): Webhook[] {
  const lines = decodeUserFile(readUserFile(file), file).split('\n');
  const webhooks = lines.flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const webhook = parseWebhook(line.trim());
    if (!webhook) throw new UserError(`line ${index + 1} of ${file} must be ${WEBHOOK_EXPECTED}`);
    return webhook;
  });
  if (webhooks.length === 0) throw new UserError(`${file} holds no address; put one on each line`);
  return webhooks;
}

/** Every channel that the settings name. The mail library is loaded only when it is needed. */
export async function openChannels(config: NotifyConfig, caller: string): Promise<Channel[]> {
  const file = config['notify.webhook-file'];
  const webhooks = [...(config['notify.webhook'] ?? []), ...(file ? webhooksIn(file) : [])];
  const mail = config['notify.mail'] ? (await import('./mail.js')).mailChannels(config, caller) : [];
  return [...new Map([...mail, ...webhooks.map(webhookChannel)].map((each) => [each.id, each])).values()];
}
