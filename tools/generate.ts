// Writes the files that are made from the source. With --check, it only says which are out of date.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { dashboardFiles } from '../grafana/src/index.js';
import { metricTables, settingsTable, withSection } from './reference.js';
import { ruleFiles } from './rules/index.js';

const files: Record<string, string> = {
  'docs/metrics.md': withSection('docs/metrics.md', metricTables()),
  'docs/configuration.md': withSection('docs/configuration.md', settingsTable()),
  ...ruleFiles(),
  ...dashboardFiles(),
};

for (const [path, content] of Object.entries(files)) {
  if (existsSync(path) && readFileSync(path, 'utf8') === content) continue;
  if (process.argv.includes('--check')) {
    console.error(`${path} is out of date; run: npm run generate`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
