import { loadConfig } from '../../src/config/load.js';
import { GuardedFiles } from '../../src/progress/reader/job-files.js';
import { MountResolver } from '../../src/progress/reader/mounts.js';
import { sourceSettings } from '../../src/progress/settings.js';
import { searchSources } from '../../src/progress/sources/index.js';

/** What a reader process does with a request, in this process. */
export function inProcessReader(flags = {}) {
  const settings = sourceSettings(loadConfig(flags, {}));
  const mounts = new MountResolver();
  return async (request) => {
    const files = new GuardedFiles(request, 20, mounts);
    const search = await searchSources({ job: request.job, files, settings });
    return JSON.parse(JSON.stringify({ ...search, ...files.summary() }));
  };
}

export function poolOf(read) {
  return { read, isStuckOn: () => false, endRound: () => {}, close: async () => {} };
}
