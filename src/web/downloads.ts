import type { ServerResponse } from 'node:http';
import type { Body } from '../prometheus/body.js';
import { getOrCreate } from '../util/collections.js';
import { cutOff } from './connections.js';

const MAX_RENDERINGS = 4;

/** Slow clients keep old renderings in memory. Past a few of those, the clients of the oldest are cut off. */
export class Downloads {
  readonly #byRendering = new Map<object, Set<ServerResponse>>();

  add(response: ServerResponse, { bulk: rendering }: Body): void {
    const readers = getOrCreate(this.#byRendering, rendering, () => new Set<ServerResponse>()).add(response);
    response.on('close', () => {
      readers.delete(response);
      if (readers.size === 0 && this.#byRendering.get(rendering) === readers) this.#byRendering.delete(rendering);
    });
    for (const [oldest, late] of this.#byRendering) {
      if (this.#byRendering.size <= MAX_RENDERINGS) break;
      this.#byRendering.delete(oldest);
      for (const each of late) cutOff(each.req.socket);
    }
  }
}
