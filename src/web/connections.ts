import type { RequestListener } from 'node:http';
import type { Socket } from 'node:net';

const MAX_CONNECTIONS = 1024;
/** Requests that one connection may send ahead of its answers. */
const MAX_PIPELINED = 16;
/** A response that is still on its way holds an old rendering in memory, so none may take for ever. */
const RESPONSE_TIMEOUT_MS = 60_000;

/** Under TLS a request's socket is not the one that was accepted, but both have the same ends. */
function endsOf({ localAddress, remoteAddress, remotePort }: Socket): string {
  return `${localAddress} ${remoteAddress} ${remotePort}`;
}

/** The open connections. At the limit the stalest one makes room, so that idle or slow clients cannot lock others out. */
export class Connections {
  /** In the order of their last request. The server's own list leaves out those still in their handshake. */
  readonly #open = new Map<string, Socket>();
  readonly #waiting = new WeakMap<Socket, number>();

  add(socket: Socket): void {
    const ends = endsOf(socket);
    this.#drop(ends);
    const [stalest] = this.#open.keys();
    if (stalest && this.#open.size >= MAX_CONNECTIONS) this.#drop(stalest);
    this.#open.set(ends, socket);
    socket.on('close', () => this.#open.get(ends) === socket && this.#open.delete(ends));
  }

  closeAll(): void {
    for (const ends of this.#open.keys()) this.#drop(ends);
  }

  /** Hands `listener` each connection's requests one at a time. */
  limit(listener: RequestListener): RequestListener {
    return (request, response) => {
      const { socket } = request;
      const start = (): void => {
        this.#touch(endsOf(socket));
        const timer = setTimeout(() => response.destroy(), RESPONSE_TIMEOUT_MS).unref();
        response.on('close', () => clearTimeout(timer));
        listener(request, response);
      };
      if (socket.destroyed) return;
      if (response.socket) return start();
      if (this.#countWaiting(socket, 1) > MAX_PIPELINED) return void socket.destroy();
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

  #touch(ends: string): void {
    const socket = this.#open.get(ends);
    if (socket && this.#open.delete(ends)) this.#open.set(ends, socket);
  }

  #drop(ends: string): void {
    this.#open.get(ends)?.destroy();
    this.#open.delete(ends);
  }
}
