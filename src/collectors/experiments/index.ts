import { defineCollector } from '../../runtime/collector.js';
import { plural } from '../../util/format.js';
import { ExperimentsCollector } from './collector.js';
import { EXPERIMENT_SETTINGS } from './stores.js';

export const experiments = defineCollector({
  name: 'experiments',
  schedule: {
    help: 'Link jobs to their records in MongoDB, once --experiments.stores is set',
    interval: '5m',
    demoInterval: '10s',
  },
  settings: EXPERIMENT_SETTINGS,
  needsJobs: true,
  describesJobs: true,
  isConfigured: (config) => config.demo || Boolean(config['experiments.stores']?.length),
  create: (deps, interval) => new ExperimentsCollector(deps, interval),
  tables: [],
  check: (matches) => [{ level: 'ok', text: `found records for ${plural(matches?.size ?? 0, 'job')}` }],
});
