import type { Config } from '../config/settings.js';
import type { SourceSettings } from './sources/source.js';

/** The part of the configuration that the sources get. */
export function sourceSettings(config: Config): SourceSettings {
  return { filePatterns: config['progress.file'] };
}
