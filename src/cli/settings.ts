import { COLLECTORS, type CollectorSettings, type FullConfig } from '../collectors/index.js';
import { loadSettings } from '../config/load.js';
import type { Setting } from '../config/setting.js';
import { SETTINGS } from '../config/settings.js';

/** The program's own settings, and then each collector's. */
export const ALL_SETTINGS: typeof SETTINGS & CollectorSettings = Object.assign(
  {},
  SETTINGS,
  ...COLLECTORS.map(({ settings }) => settings),
);

export const SETTING_LIST: readonly [string, Setting][] = Object.entries(ALL_SETTINGS);

export function loadConfig(flags: Readonly<Record<string, unknown>>, environment: NodeJS.ProcessEnv): FullConfig {
  return loadSettings(ALL_SETTINGS, flags, environment);
}
