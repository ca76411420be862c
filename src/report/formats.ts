import { extname } from 'node:path';
import type { Format } from './about.js';

/** Each is loaded when it is used. */
export const FORMATS = {
  table: async () => (await import('./table.js')).tableReport,
  csv: async () => (await import('./csv.js')).csvReport,
  json: async () => (await import('./json.js')).jsonReport,
  html: async () => (await import('./html.js')).htmlReport,
} satisfies Record<string, () => Promise<Format>>;

export type FormatName = keyof typeof FORMATS;

const BY_EXTENSION: Record<string, FormatName> = { '.csv': 'csv', '.json': 'json', '.html': 'html', '.htm': 'html' };

export function defaultFormat(output: string | undefined): FormatName {
  return BY_EXTENSION[extname(output ?? '').toLowerCase()] ?? 'table';
}
