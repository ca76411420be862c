import { createRequire } from 'node:module';

const manifest: { name: string; version: string } = createRequire(import.meta.url)('../../package.json');

export const PROGRAM: string = manifest.name;
export const VERSION: string = manifest.version;

/** The path of a built entry point. It is the same whether this module runs from src/ or from dist/. */
export function builtFile(relative: string): URL {
  return new URL(`../../dist/${relative}`, import.meta.url);
}
