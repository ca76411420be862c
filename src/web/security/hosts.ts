import type { RequestListener } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { sendText } from '../respond.js';

// A web page can point its own name at 127.0.0.1, and then read what listens there (DNS rebinding).
// Its requests still carry that name, so only names that no stranger can register are answered.

const LOCAL_NAMES = ['localhost.localdomain', 'host.docker.internal', 'host.containers.internal'];
/** They give nothing away, and a load balancer's probe may come under any name. */
const PROBES = ['/-/healthy', '/-/ready'];

export function isLoopback(address: string): boolean {
  return address === '::1' || /^(::ffff:)?127\./.test(address);
}

/** The port is left out, because a tunnel can have any. */
export function isAllowedHost(header: string, allowed: readonly string[]): boolean {
  const name = header.toLowerCase().replace(/\.?(:\d*)?$/, '');
  if (isIP(name.replace(/^\[(.*)\]$/, '$1')) || !name.includes('.') || name.endsWith('.localhost')) return true;
  return [...LOCAL_NAMES, hostname(), ...allowed].some((each) => each === '*' || each.toLowerCase() === name);
}

/** `allowedNow` gives the further names, or undefined while any name will do. */
export function checkHost(allowedNow: () => readonly string[] | undefined, listener: RequestListener): RequestListener {
  return (request, response) => {
    const allowed = allowedNow();
    const { url = '', headers } = request;
    if (!allowed || PROBES.includes(url) || isAllowedHost(headers.host ?? '', allowed)) {
      return listener(request, response);
    }
    response.setHeader('X-Content-Type-Options', 'nosniff');
    sendText(response, 403, `Unknown host name ${headers.host}. If it is yours, add it to --web.allowed-hosts`);
  };
}
