import { readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import type { Socket } from 'node:net';

const MAX_CONNECTIONS = 1024;
const MIN_CONNECTIONS = 4;
/** For Node itself, Slurm's commands, the readers and the state files. */
const RESERVED_DESCRIPTORS = 128;
/** Requests that one connection may send ahead of its answers. */
const MAX_PIPELINED = 16;
/** A response that is still on its way holds an old rendering in memory, so none may take for ever. */
const RESPONSE_TIMEOUT_MS = 60_000;

/** Connections get half of the descriptors that `ulimit -n` leaves after the reserve. */
function connectionLimit(): number {
  let descriptors = 1024;
  try {
    descriptors = Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1] ?? Infinity);
  } catch {
    // Without /proc, the usual limit is assumed.
  }
  return Math.min(MAX_CONNECTIONS, Math.max(MIN_CONNECTIONS, Math.floor((descriptors - RESERVED_DESCRIPTORS) / 2)));
}

/** The TCP socket under each request's socket. They differ under TLS. */
const accepted = new WeakMap<Socket, Socket>();

/** Ends a connection with a reset. After a plain close, the kernel would keep all that the client has not read. */
export function cutOff(socket: Socket): void {
  const tcp = accepted.get(socket);
  // A reset fails while the socket is being shut down.
  const isShuttingDown = socket.writableEnded && !socket.writableFinished && socket.writableLength === 0;
  if (tcp && !tcp.destroyed && !socket.destroyed && !isShuttingDown) tcp.resetAndDestroy();
  socket.destroy();
}

/** Node closes a socket after its last answer. It stays open until the client closes it, so that it can be cut off. */
function lingerAfterLastAnswer(socket: Socket): void {
  socket.destroySoon = () => {
    socket.end();
    const timer = setTimeout(() => cutOff(socket), RESPONSE_TIMEOUT_MS).unref();
    socket.once('close', () => clearTimeout(timer));
  };
}

/** Under TLS a request's socket is not the one that was accepted, but both have the same ends. */
function endsOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return `${localAddress} ${remoteAddress} ${remotePort}`;
}

/** The open connections. At the limit the stalest one makes room, so that idle or slow clients cannot lock others out. */
export class Connections {
  /** In the order of their last request. The server's own list leaves out those still in their handshake. */
  readonly #open = new Map<string, Socket>();
  readonly #limit = connectionLimit();
  readonly #waiting = new WeakMap<Socket, number>();

  add(socket: Socket): void {
    const ends = endsOf(socket);
    this.#drop(ends);
    const [stalest] = this.#open.keys();
    if (stalest && this.#open.size >= this.#limit) this.#drop(stalest);
    this.#open.set(ends, socket);
    socket.on('close', () => {
      const open = this.#open.get(ends);
      if (open && (accepted.get(open) ?? open) === socket) this.#open.delete(ends);
    });
  }

  closeAll(): void {
    for (const socket of this.#open.values()) socket.destroy();
    this.#open.clear();
  }

  /** Hands `listener` each connection's requests one at a time. */
  limit(listener: RequestListener): RequestListener {
    return (request, response) => {
      const { socket } = request;
      const start = (): void => {
        this.#touch(endsOf(socket));
        const timer = setTimeout(() => cutOff(socket), RESPONSE_TIMEOUT_MS).unref();
        response.on('close', () => clearTimeout(timer));
        listener(request, response);
      };
      if (socket.destroyed) return;
      if (!accepted.has(socket)) this.#adopt(socket);
      if (response.socket) return start();
      if (this.#countWaiting(socket, 1) > MAX_PIPELINED) return cutOff(socket);
      response.once('socket', () => {
        this.#countWaiting(socket, -1);
        start();
      });
    };
  }

  #countWaiting(socket: Socket, change: number): number {
    const count = (this.#waiting.get(socket) ?? 0) + change;
    this.#waiting.set(socket, count);
    return count;
  }

  /** From its first request on, a connection is known by the socket that requests come on. */
  #adopt(socket: Socket): void {
    const ends = endsOf(socket);
    const tcp = this.#open.get(ends);
    if (!tcp) return;
    accepted.set(socket, tcp);
    this.#open.set(ends, socket);
    lingerAfterLastAnswer(socket);
  }

  #touch(ends: string): void {
    const socket = this.#open.get(ends);
    if (socket && this.#open.delete(ends)) this.#open.set(ends, socket);
  }

  #drop(ends: string): void {
    const socket = this.#open.get(ends);
    if (socket) cutOff(socket);
    this.#open.delete(ends);
  }
}
