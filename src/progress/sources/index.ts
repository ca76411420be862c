import type { Facts, SourceFinding } from '../../model/progress.js';
import { commentSource } from './comment.js';
import { fileSource } from './file.js';
import { logSource } from './log.js';
import { sisyphusSource } from './sisyphus.js';
import type { Source, SourceContext } from './source.js';

/** In order of rank: the first that answers wins. */
const SOURCES: readonly Source[] = [fileSource, commentSource, sisyphusSource, logSource];

export interface Search {
  /** Every place that was tried. Only the last can be `ok`. */
  readonly findings: readonly SourceFinding[];
  readonly facts: Facts;
}

export async function searchSources(base: Omit<SourceContext, 'learn'>): Promise<Search> {
  const findings: SourceFinding[] = [];
  const facts: Facts = {};
  const context: SourceContext = { ...base, learn: (learnt) => Object.assign(facts, learnt) };
  const sources = SOURCES.filter(({ name }) => base.settings.enabled.includes(name));
  for (const source of sources) await source.describe?.(context);
  for (const source of sources) {
    for await (const finding of source.find(context)) {
      findings.push({ ...finding, source: source.name });
      if (finding.outcome === 'ok') return { findings, facts };
    }
  }
  return { findings, facts };
}
