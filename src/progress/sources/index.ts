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

export function searchSources({ job, files, settings }: Omit<SourceContext, 'learn'>): Search {
  const findings: SourceFinding[] = [];
  const facts: Facts = {};
  const context: SourceContext = { job, files, settings, learn: (learnt) => Object.assign(facts, learnt) };
  const sources = SOURCES.filter(({ name }) => settings.enabled.includes(name));
  for (const source of sources) source.describe?.(context);
  for (const source of sources) {
    for (const finding of source.find(context)) {
      findings.push(Object.assign(finding, { source: source.name }));
      if (finding.outcome === 'ok') return { findings, facts };
    }
  }
  return { findings, facts };
}
