import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';
import { startServer } from './prometheus.js';

export const DEPLOY = fileURLToPath(new URL('../../deploy/prometheus/', import.meta.url));

export function shipped(name) {
  return parse(readFileSync(join(DEPLOY, name), 'utf8'));
}

/** The shipped rule files, with nothing changed but how long an alert waits before it fires and after it ends. */
export function hurriedRules(wait, cleanUp) {
  const directory = mkdtempSync(join(tmpdir(), 'spe-rules-'));
  cleanUp(() => rmSync(directory, { recursive: true }));
  return shipped('prometheus.yml').rule_files.map((name) => {
    const file = shipped(name);
    for (const rule of file.groups.flatMap(({ rules }) => rules)) {
      for (const key of ['for', 'keep_firing_for']) if (rule[key]) rule[key] = wait;
    }
    writeFileSync(join(directory, name), stringify(file));
    return join(directory, name);
  });
}

function fromQuotedPrintable(text) {
  return text
    .replaceAll('=\n', '')
    .replace(/=([0-9A-F]{2})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

async function startMailSink(cleanUp) {
  const mails = [];
  const server = createServer((socket) => {
    let [to, lines] = [[], undefined];
    socket.write('220 sink\r\n');
    const input = createInterface({ input: socket, crlfDelay: Infinity });
    input.on('error', () => socket.destroy());
    input.on('line', (line) => {
      if (lines && line !== '.') return void lines.push(line);
      if (lines) {
        const [headers, ...body] = lines.join('\n').split('\n\n');
        mails.push({ to, headers, body: fromQuotedPrintable(body.join('\n\n')) });
        [to, lines] = [[], undefined];
      }
      if (line.startsWith('RCPT')) to.push(/<(.*)>/.exec(line)[1]);
      if (line === 'DATA') lines = [];
      socket.write({ DATA: '354 go on\r\n', QUIT: '221 bye\r\n' }[line] ?? '250 ok\r\n');
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanUp(() => void server.close());
  return { mails, address: `127.0.0.1:${server.address().port}` };
}

/** Alertmanager with the shipped configuration, a shorter first wait, and a mail server on loopback. */
export async function startAlertmanager(groupWait, cleanUp) {
  const sink = await startMailSink(cleanUp);
  const config = shipped('alertmanager.yml');
  config.global.smtp_smarthost = sink.address;
  for (const route of [config.route, ...config.route.routes]) route.group_wait = groupWait;
  const flags = (directory) => [`--storage.path=${directory}/data`, '--cluster.listen-address='];
  return { address: await startServer('prometheus-alertmanager', config, flags, cleanUp), mails: sink.mails };
}
