// Fails if a file in src/ imports from a folder that is not below its own. docs/architecture.md describes the layers.

import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';

/** From the top. Folders on one level do not import each other. */
const LAYERS: readonly (readonly string[])[] = [
  ['main.ts', 'healthcheck.ts'],
  ['cli'],
  ['web', 'browser'],
  ['metrics', 'notify', 'rescue', 'report'],
  ['listing', 'demo'],
  ['assess', 'collectors'],
  ['reader', 'runtime'],
  ['config', 'progress'],
  ['forecast', 'slurm', 'prometheus'],
  ['model'],
  ['util'],
];

const IMPORT = /(?:from |import |import\()'(\.[^']*)'/g;

function levelOf(folder: string): number {
  return LAYERS.findIndex((level) => level.includes(folder));
}

/** Both paths are relative to src/. */
function faultOf(file: string, imported: string): string | undefined {
  const [folder = '', collector] = file.split('/');
  const [target = '', targetCollector] = imported.split('/');
  if (levelOf(folder) < 0) return `${folder} has no layer; add it to tools/layers.ts`;
  if (folder !== target) return levelOf(target) > levelOf(folder) ? undefined : `${target} is not below ${folder}`;
  const isAcross = folder === 'collectors' && collector !== 'index.ts' && collector !== targetCollector;
  return isAcross ? 'no collector imports another; share types through model/' : undefined;
}

const root = process.argv[2] ?? 'src';
for (const file of readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => /\.tsx?$/.test(name))) {
  for (const [, specifier = ''] of readFileSync(join(root, file), 'utf8').matchAll(IMPORT)) {
    const fault = faultOf(file, normalize(join(dirname(file), specifier)));
    if (fault === undefined) continue;
    console.error(`${join(root, file)} imports ${specifier}: ${fault}`);
    process.exitCode = 1;
  }
}
