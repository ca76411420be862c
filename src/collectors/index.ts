import type { Config } from '../config/settings.js';
import type { Collector, CollectorContext, CollectorName } from '../runtime/collector.js';
import { AccountingCollector } from './accounting/collector.js';
import { ExperimentsCollector } from './experiments/collector.js';
import { JobsCollector } from './jobs/index.js';
import { ProgressCollector } from './progress/collector.js';
import { UsageCollector } from './usage/collector.js';

interface Registration {
  readonly create: (context: CollectorContext) => Collector;
  readonly needsJobs?: boolean;
  readonly isConfigured?: (config: Config) => boolean;
}

const COLLECTORS: Record<CollectorName, Registration> = {
  jobs: { create: (context) => new JobsCollector(context) },
  progress: { create: (context) => new ProgressCollector(context), needsJobs: true },
  usage: { create: (context) => new UsageCollector(context), needsJobs: true },
  accounting: { create: (context) => new AccountingCollector(context) },
  experiments: {
    create: (context) => new ExperimentsCollector(context),
    needsJobs: true,
    isConfigured: (config) => config.demo || Boolean(config['experiments.stores']?.length),
  },
};

export const COLLECTOR_NAMES = Object.keys(COLLECTORS) as CollectorName[];

export function isEnabled(name: CollectorName, config: Config): boolean {
  const { needsJobs, isConfigured } = COLLECTORS[name];
  return config[`collector.${name}`] && (config['collector.jobs'] || !needsJobs) && (isConfigured?.(config) ?? true);
}

export function createCollectors(context: CollectorContext): Collector[] {
  return COLLECTOR_NAMES.filter((name) => isEnabled(name, context.config)).map((name) =>
    COLLECTORS[name].create(context),
  );
}
