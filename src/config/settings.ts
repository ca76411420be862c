import type { z } from 'zod';
import { experimentStores } from '../collectors/experiments/stores.js';
import {
  daemonUrl,
  duration,
  integer,
  listenAddress,
  listOf,
  logPattern,
  names,
  oneOf,
  path,
  toggle,
  urlPath,
} from './values.js';

export interface Setting<T = unknown> {
  readonly schema: z.ZodType<T>;
  readonly help: string;
  /** The value's name in --help. A setting without one is a switch, and also has a `--no-` form. */
  readonly placeholder?: string;
  /** Written as a user would write it. Without one, the value is undefined until it is set. */
  readonly default?: string;
  /** Replaces the default under --demo, where nobody wants to wait half a minute. */
  readonly demoDefault?: string;
  /** Each use of the flag adds a value. */
  readonly repeatable?: boolean;
  /** It can hold a password, so no message quotes it. */
  readonly secret?: boolean;
}

type WithDefault<T> = Setting<T> & { readonly default: string };

function time(fallback: string, help: string, demoDefault?: string): WithDefault<number> {
  return { schema: duration, placeholder: 'duration', default: fallback, demoDefault, help };
}

function count(fallback: number, min: number, max: number, help: string): WithDefault<number> {
  return { schema: integer(min, max), placeholder: 'n', default: String(fallback), help };
}

function on(help: string): WithDefault<boolean> {
  return { schema: toggle, default: 'true', help };
}

function filter(noun: string): Setting<string[]> {
  return { schema: names, placeholder: 'list', repeatable: true, help: `Only jobs of these ${noun}, comma-separated` };
}

const MANY = 10_000_000;

/** Every setting. Its key is the flag, the path in the YAML file and, in upper case, the environment variable. */
export const SETTINGS = {
  'config.file': { schema: path, placeholder: 'file', help: 'YAML file with any of these settings' },

  'web.listen-address': {
    schema: listenAddress,
    placeholder: 'host:port',
    default: '127.0.0.1:10341',
    help: 'Where to serve; :10341 means every interface',
  },
  'web.telemetry-path': { schema: urlPath, placeholder: 'path', default: '/metrics', help: 'URL path of the metrics' },
  'web.config.file': {
    schema: path,
    placeholder: 'file',
    help: "TLS and basic auth, in the format of Prometheus's exporter-toolkit",
  },

  'slurm.user': filter('users'),
  'slurm.account': filter('accounts'),
  'slurm.partition': filter('partitions'),
  all: { schema: toggle, help: "Every user's jobs, not only your own; on for root and SlurmUser" },
  'slurm.timeout': time('30s', 'Time limit of each Slurm command'),

  'collector.jobs': on('Poll squeue; every other collector but accounting needs it'),
  'collector.jobs.interval': time('30s', 'Time between squeue polls', '2s'),
  'collector.jobs.max-age': time('5m', 'How long the last job list is served while squeue fails'),
  'collector.progress': on("Read each running job's completed fraction"),
  'collector.progress.interval': time('30s', 'Time between rounds over all running jobs', '2s'),
  'collector.usage': on('Sample memory, CPU and GPU use with sstat'),
  'collector.usage.interval': time('60s', 'Time between sstat cycles', '5s'),
  'collector.accounting': on('Read finished jobs from sacct'),
  'collector.accounting.interval': time('60s', 'Time between sacct polls', '5s'),
  'collector.experiments': on('Link jobs to their records in MongoDB, once --experiments.stores is set'),
  'collector.experiments.interval': time('5m', 'Time between queries of the stores', '10s'),

  'jobs.max-running': count(10_000, 0, MANY, 'Started jobs that get series of their own'),
  'jobs.max-pending': count(1000, 0, MANY, 'Pending jobs that get series of their own'),
  'jobs.max-finished': count(2000, 0, MANY, 'Finished jobs that get series of their own'),

  'progress.concurrency': count(32, 1, 1000, 'Jobs whose files are read at the same time'),
  'progress.timeout': time('5s', 'How long one file operation may take before its mount counts as hung'),
  'progress.max-jobs-per-second': count(2000, 1, MANY, 'Most jobs read per second'),
  'progress.file': {
    schema: listOf(path),
    placeholder: 'pattern',
    repeatable: true,
    default: 'slurm-%j.progress',
    help: "Progress file, with Slurm's % patterns, relative to the job's working directory; repeatable",
  },

  'progress.source.file': on('Read progress files'),
  'progress.source.comment': on("Read progress from the job's comment"),
  'progress.source.sisyphus': on("Read Sisyphus's job directories"),
  'progress.source.log': on("Look for progress bars in the tail of the job's output"),
  'progress.log-pattern': {
    schema: listOf(logPattern),
    placeholder: 'regex',
    repeatable: true,
    help: 'A further log line to recognise, with the named groups done and total, or percent; repeatable',
  },

  'usage.max-jobs-per-cycle': count(100, 1, MANY, 'Most jobs that sstat is asked about per cycle'),
  'accounting.retention': time(
    '1h',
    'How long a finished job keeps its series; also how far back the first poll looks',
    '1d',
  ),

  'experiments.stores': {
    schema: experimentStores,
    placeholder: 'store',
    repeatable: true,
    secret: true,
    help: "Where xplogger's records are, as '{uri: …, database: …, collection: …}'; repeatable",
  },
  'experiments.timeout': time('10s', 'Time limit of each MongoDB query'),

  url: {
    schema: daemonUrl,
    placeholder: 'url',
    secret: true,
    help: 'For the jobs command: read this daemon instead of Slurm',
  },

  'state.dir': {
    schema: path,
    placeholder: 'dir',
    help: 'Keeps ETA history and the accounting position across restarts',
  },

  'log.level': {
    schema: oneOf('debug', 'info', 'warn', 'error'),
    placeholder: 'level',
    default: 'info',
    help: 'debug, info, warn or error',
  },
  'log.format': {
    schema: oneOf('json', 'pretty'),
    placeholder: 'format',
    help: 'json or pretty; pretty on a terminal, otherwise json',
  },

  demo: { schema: toggle, default: 'false', help: 'Watch a simulated cluster; needs no Slurm' },
  'demo.jobs': count(24, 1, 1_000_000, 'Running jobs in the simulated cluster'),
} as const satisfies Record<string, Setting>;

export type SettingKey = keyof typeof SETTINGS;

/** The settings' values. Durations are in seconds. */
export type Config = {
  readonly [K in SettingKey]:
    | z.output<(typeof SETTINGS)[K]['schema']>
    | ((typeof SETTINGS)[K] extends { default: string } ? never : undefined);
};

export const SETTING_LIST = Object.entries(SETTINGS) as [SettingKey, Setting][];

export const ENVIRONMENT_PREFIX = 'SLURM_EXPORTER_';

export function environmentName(key: string): string {
  return ENVIRONMENT_PREFIX + key.toUpperCase().replace(/[.-]/g, '_');
}
