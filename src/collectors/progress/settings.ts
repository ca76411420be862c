import type { Config } from '../../config/settings.js';
import { SOURCE_NAMES, type SourceSettings } from '../../progress/sources/source.js';

/** The part of the configuration that the sources get. */
export function sourceSettings(config: Config): SourceSettings {
  return {
    enabled: SOURCE_NAMES.filter((name) => config[`progress.source.${name}`]),
    filePatterns: config['progress.file'],
    logPatterns: config['progress.log-pattern'] ?? [],
  };
}
