import { execa } from 'execa';
import { createTransport, type SendMailOptions } from 'nodemailer';
import { decodeUserFile, readUserFile } from '../config/yaml-file.js';
import { codeOf, UserError } from '../util/errors.js';
import { findOnPath } from '../util/find-on-path.js';
import { cut, printable } from '../util/text.js';
import { type Channel, DELIVERY_TIMEOUT } from './channel.js';
import { plainText } from './message.js';
import type { NotifyConfig } from './settings.js';

export type SendMail = (mail: SendMailOptions & { readonly from: string; readonly to: string }) => Promise<void>;

const TIMEOUT_MS = 1000 * DELIVERY_TIMEOUT;
/** An ordinary user's PATH often lacks these. */
const SENDMAIL_DIRECTORIES = ['/usr/sbin', '/usr/lib'];

function viaSendmail(): SendMail {
  const sendmail = findOnPath('sendmail', SENDMAIL_DIRECTORIES);
  if (!sendmail) {
    throw new UserError(
      'this host has no sendmail; name a mail server, as in --notify.smtp-url=smtp://mail.example.org',
    );
  }
  // nodemailer's own transport for sendmail has no time limit.
  const composer = createTransport({ streamTransport: true, buffer: true, newline: 'unix' });
  return async (mail) => {
    const input = (await composer.sendMail(mail)).message as Buffer;
    const { failed, timedOut, stderr } = await execa(sendmail, ['-i', '--', mail.to], {
      input,
      timeout: TIMEOUT_MS,
      reject: false,
    });
    if (failed)
      throw new Error(
        timedOut ? 'sendmail did not finish in time' : `sendmail failed: ${printable(cut(stderr.trim(), 200))}`,
      );
  };
}

function textOf(file: string | undefined): string | undefined {
  return file && decodeUserFile(readUserFile(file), file).replace(/\n+$/, '');
}

function viaSmtp(url: URL, config: NotifyConfig): SendMail {
  const user = decodeURIComponent(url.username);
  const pass = textOf(config['notify.smtp-password-file']) ?? decodeURIComponent(url.password);
  if (Boolean(user) !== Boolean(pass)) {
    throw new UserError('a user in --notify.smtp-url and a password in --notify.smtp-password-file need each other');
  }
  const transport = createTransport({
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || (url.protocol === 'smtps:' ? 465 : user ? 587 : 25),
    secure: url.protocol === 'smtps:',
    // A password never travels in the clear.
    requireTLS: user !== '',
    auth: user ? { user, pass } : undefined,
    tls: { ca: textOf(config['notify.smtp-ca-file']) },
    connectionTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  return async (mail) => {
    await transport.sendMail(mail).catch((error: Error) => {
      // A server's answer to a login may quote it.
      throw new Error(codeOf(error) === 'EAUTH' ? 'the login was refused' : printable(cut(error.message, 200)));
    });
  };
}

/** `caller` is the name of the user who runs the daemon. */
export function mailChannels(config: NotifyConfig, caller: string): Channel[] {
  const url = config['notify.smtp-url'];
  const sendMail = url ? viaSmtp(url, config) : viaSendmail();
  return (config['notify.mail'] ?? []).map((address) => {
    const isPerOwner = address.startsWith('@');
    return {
      kind: 'mail',
      label: `mail to ${isPerOwner ? 'OWNER' : ''}${address}`,
      id: address,
      isPerOwner,
      send: (message, owner) =>
        sendMail({
          from: config['notify.mail-from'] ?? (isPerOwner ? caller + address : address),
          to: isPerOwner ? owner + address : address,
          subject: message.subject,
          text: `${plainText(message)}\n`,
          headers: { 'Auto-Submitted': 'auto-generated' },
        }),
    };
  });
}
