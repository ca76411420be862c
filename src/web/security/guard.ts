import type { RequestListener } from 'node:http';
import { isIPv6, SocketAddress } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { PROGRAM } from '../../util/version.js';
import { sendText } from '../respond.js';
import { Passwords } from './passwords.js';
import type { Policy, TlsPolicy } from './policy.js';

/** Node writes a name that holds a comma or a quote as a JSON string, so that it cannot pass for two. */
const ALTERNATIVE_NAME = /(?:^|, )([^:,]+):("(?:[^"\\]|\\.)*"|[^,]*)/g;
const MATCHED_KINDS = new Set(['DNS', 'IP Address', 'email', 'URI']);

function canonical(name: string): string {
  return isIPv6(name) ? new SocketAddress({ address: name, family: 'ipv6' }).address : name;
}

function alternativeNames(text: string): string[] {
  return [...text.matchAll(ALTERNATIVE_NAME)]
    .filter(([, kind = '']) => MATCHED_KINDS.has(kind))
    .map(([, , name = '']) => canonical(name.startsWith('"') ? JSON.parse(name) : name));
}

function admitsClient(socket: TLSSocket, { clientAuth, allowedSans }: TlsPolicy): boolean {
  if (clientAuth === 'none' || clientAuth === 'request') return true;
  const certificate = socket.getPeerCertificate();
  if (!certificate?.raw) return clientAuth === 'verify-if-given';
  if (clientAuth === 'any') return true;
  const names = alternativeNames(certificate.subjectaltname ?? '');
  return socket.authorized && (allowedSans?.some((allowed) => names.includes(canonical(allowed))) ?? true);
}

/** Lets only those requests through, on every route, that the policy of the moment admits. */
export function guard(policyNow: () => Policy, listener: RequestListener): RequestListener {
  const passwords = new Passwords();
  return async (request, response) => {
    const { tls, users, headers } = policyNow();
    if (tls && !admitsClient(request.socket as TLSSocket, tls)) return void request.socket.destroy();
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    const admission = await passwords.check(request.headers.authorization, users);
    if (admission === 'admitted') return listener(request, response);
    if (admission === 'busy') return sendText(response, 429, 'Too many passwords are being checked; try again');
    response.setHeader('WWW-Authenticate', `Basic realm="${PROGRAM}", charset="UTF-8"`);
    sendText(response, 401, 'A user name and a password are needed');
  };
}
