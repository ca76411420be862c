import { loadConfig } from '../../src/cli/settings.js';
import { sourceSettings } from '../../src/collectors/progress/settings.js';
import { BatchReader } from '../../src/reader/as-owner/batches.js';
import { MountResolver } from '../../src/reader/as-owner/mounts.js';
import { readConcurrently } from '../../src/reader/as-owner/read-job.js';

const piped = (message) => JSON.parse(JSON.stringify(message));
const stayAsWeAre = () => {};

/** What a concurrent reader does with a request, in this process. */
export function inProcessReader(flags = {}) {
  const settings = { timeout: 20, sources: sourceSettings(loadConfig(flags, {})) };
  const mounts = new MountResolver();
  return async (request) => piped(await readConcurrently(piped(request), settings, mounts, stayAsWeAre));
}

/** The blocking reader, in this process. However busy the machine is, it finds no mount slow. */
export function inProcessBatches(flags = {}) {
  const start = () => new BatchReader(sourceSettings(loadConfig(flags, {})), stayAsWeAre);
  let reader = start();
  return {
    restart: () => {
      reader = start();
    },
    available: () => reader,
    read: async (batch) => piped(reader.read({ ...piped(batch), patienceMs: Infinity })),
    close: async () => {},
  };
}

const NO_BLOCKING_READER = { available: () => undefined, close: async () => {} };

export function readersOf(read, blocking = NO_BLOCKING_READER) {
  const concurrent = {
    read: (request) => read(request()),
    isStuckOn: () => false,
    endRound: () => {},
    close: async () => {},
  };
  return { blocking, concurrent };
}
