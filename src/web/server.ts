import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ListenAddress } from '../config/values.js';
import { codeOf, messageOf, UserError } from '../util/errors.js';

export interface WebServer {
  readonly url: string;
  close(): void;
}

const MAX_CONNECTIONS = 1024;
/** A response that is still on its way holds an old rendering in memory, so none may take for ever. */
const RESPONSE_TIMEOUT_MS = 60_000;

const LISTEN_ERRORS: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not use that port',
  EADDRNOTAVAIL: 'this host has no such address',
  ENOTFOUND: 'the host name is unknown',
  EAI_AGAIN: 'the host name is unknown',
};

function hostAndPort(host: string | undefined, port: number): string {
  return `${host?.includes(':') ? `[${host}]` : (host ?? '')}:${port}`;
}

export async function serve({ host, port }: ListenAddress, listener: RequestListener): Promise<WebServer> {
  const server = createServer({ headersTimeout: 10_000, requestTimeout: 10_000 }, (request, response) => {
    const timer = setTimeout(() => response.destroy(), RESPONSE_TIMEOUT_MS).unref();
    response.on('close', () => clearTimeout(timer));
    listener(request, response);
  });
  server.maxConnections = MAX_CONNECTIONS;
  // Longer than a scrape interval, so that Prometheus keeps its connection.
  server.keepAliveTimeout = 120_000;
  try {
    await once(server.listen({ host, port }), 'listening');
  } catch (error) {
    const cause = LISTEN_ERRORS[codeOf(error) ?? ''] ?? messageOf(error);
    throw new UserError(
      `cannot listen on ${hostAndPort(host, port)}: ${cause}; choose another with --web.listen-address`,
    );
  }
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${hostAndPort(bound.address, bound.port)}`,
    close: () => {
      server.close();
      server.closeAllConnections();
    },
  };
}
