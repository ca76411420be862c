import { createHash } from 'node:crypto';
import { codeOf } from '../util/errors.js';
import { cut } from '../util/text.js';
import { type Channel, DELIVERY_TIMEOUT } from './channel.js';
import { type Message, plainText } from './message.js';
import type { Webhook, WebhookFormat } from './settings.js';

/** In characters: below the length at which Slack and Mattermost cut a message, Discord's 2,000, and Teams' 28 kB. */
const LONGEST = { slack: 3900, discord: 1900, teams: 6000 } as const;
/** Past 4,096 bytes, ntfy makes an attachment of it. */
const LONGEST_FOR_NTFY = 4000;

const LOOK_ALIKES: Record<string, string> = { '`': 'ˋ', '<': '‹', '>': '›' };

/** In a code block, which nothing in it can close. Slack acts on `<!channel>` even there, and an unmarked `@` may notify. */
function inert(text: string): string {
  const escaped = text.replace(/[`<>]/g, (mark) => LOOK_ALIKES[mark] ?? '').replace(/@(?!\d+ )/g, '@\u200b');
  return `\`\`\`\n${escaped}\n\`\`\``;
}

/** Whole paragraphs, as many as fit. */
function markdown({ paragraphs }: Message, longest: number): string {
  const blocks = paragraphs.map(({ text, url }) => `${inert(cut(text, longest / 2))}${url ? `\n${url}` : ''}`);
  let length = 0;
  const fitting = blocks.filter((block) => {
    length += block.length + 1;
    return length <= longest;
  });
  return [...fitting, ...(fitting.length < blocks.length ? [`… and ${blocks.length - fitting.length} more`] : [])].join(
    '\n',
  );
}

/** A TextRun, unlike a TextBlock, takes no markdown. */
function adaptiveCard(message: Message): object {
  const lines = cut(plainText(message), LONGEST.teams).split('\n').filter(Boolean);
  const body = lines.map((text) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] }));
  const content = { type: 'AdaptiveCard', version: '1.2', body };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}

const BODIES: Record<WebhookFormat, (message: Message) => object | string> = {
  slack: (message) => ({ text: markdown(message, LONGEST.slack), events: message.events }),
  discord: (message) => ({ content: markdown(message, LONGEST.discord), allowed_mentions: { parse: [] } }),
  teams: adaptiveCard,
  ntfy: (message) => Buffer.from(plainText(message)).toString('utf8', 0, LONGEST_FOR_NTFY),
};

async function post({ format, url: written }: Webhook, message: Message): Promise<void> {
  const [url, body] = [new URL(written), BODIES[format](message)];
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64');
  const headers = {
    'content-type': typeof body === 'string' ? 'text/plain; charset=utf-8' : 'application/json',
    ...((url.username || url.password) && { authorization: `Basic ${login}` }),
  };
  url.username = url.password = '';
  if (format === 'ntfy') url.searchParams.set('title', message.subject);
  const response = await fetch(url, {
    method: 'POST',
    headers,
    body: typeof body === 'string' ? body : JSON.stringify(body),
    redirect: 'manual',
    signal: AbortSignal.timeout(1000 * DELIVERY_TIMEOUT),
  }).catch((error: Error) => {
    // Its own words may quote the address, which is the secret.
    throw new Error(
      error.name === 'TimeoutError'
        ? 'no answer in time'
        : `cannot connect (${codeOf(error.cause) ?? 'no cause given'})`,
    );
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
}

export function webhookChannel(webhook: Webhook): Channel {
  return {
    kind: 'webhook',
    label: `the webhook at ${webhook.url.hostname}`,
    id: createHash('sha256').update(webhook.url.href).digest('hex').slice(0, 16),
    isPerOwner: false,
    send: (message) => post(webhook, message),
  };
}
