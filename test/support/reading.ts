import { loadConfig } from '../../src/cli/settings.js';
import { sourceSettings } from '../../src/collectors/progress/settings.js';
import { searchSources } from '../../src/progress/sources/index.js';
import { GuardedFiles } from '../../src/reader/as-owner/job-files.js';
import { MountResolver } from '../../src/reader/as-owner/mounts.js';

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
  return { read: (request) => read(request()), isStuckOn: () => false, endRound: () => {}, close: async () => {} };
}
