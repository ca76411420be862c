import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

/** A file beside this one as an argument for `node --import`, so that the process under test carries no TypeScript loader. */
export function preload(name: string): string {
  const entryPoints = [fileURLToPath(new URL(name, import.meta.url))];
  const [built] = buildSync({ entryPoints, format: 'esm', write: false }).outputFiles;
  return `--import=data:text/javascript,${encodeURIComponent(built?.text ?? '')}`;
}
