import type { z } from 'zod';
import { duration, integer, toggle } from './values.js';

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
  /** The environment variables that a value names, which are therefore no typing errors. */
  variablesOf?(value: T): readonly (string | undefined)[];
}

export type WithDefault<T> = Setting<T> & { readonly default: string };

export function time(fallback: string, help: string, demoDefault?: string): WithDefault<number> {
  return { schema: duration, placeholder: 'duration', default: fallback, demoDefault, help };
}

export function count(fallback: number, min: number, max: number, help: string): WithDefault<number> {
  return { schema: integer(min, max), placeholder: 'n', default: String(fallback), help };
}

export function on(help: string): WithDefault<boolean> {
  return { schema: toggle, default: 'true', help };
}

export const MANY = 10_000_000;

/** By key. The key is the flag, the path in the YAML file and, in upper case, the environment variable. */
export type Settings = Readonly<Record<string, Setting>>;

/** The settings' values. Durations are in seconds. */
export type ValuesOf<S extends Settings> = {
  readonly [K in keyof S]: z.output<S[K]['schema']> | (S[K] extends { default: string } ? never : undefined);
};

export const ENVIRONMENT_PREFIX = 'SLURM_EXPORTER_';

export function environmentName(key: string): string {
  return ENVIRONMENT_PREFIX + key.toUpperCase().replace(/[.-]/g, '_');
}
