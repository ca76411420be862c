import { commentSource } from './comment.js';
import { fileSource } from './file.js';
import type { Facts, Finding, Source, SourceContext, SourceName } from './source.js';

/** In order of rank: the first that answers wins. */
export const SOURCES: readonly Source[] = [fileSource, commentSource];

export type SourceFinding = Finding & { readonly source: SourceName };

export interface Search {
  /** Every place that was tried. Only the last can be `ok`. */
  readonly findings: readonly SourceFinding[];
  readonly facts: Facts;
}

export async function searchSources(base: Omit<SourceContext, 'learn'>): Promise<Search> {
  const findings: SourceFinding[] = [];
  const facts: Facts = {};
  const context: SourceContext = { ...base, learn: (learnt) => Object.assign(facts, learnt) };
  for (const source of SOURCES) {
    for await (const finding of source.find(context)) {
      findings.push({ ...finding, source: source.name });
      if (finding.outcome === 'ok') return { findings, facts };
    }
  }
  return { findings, facts };
}
