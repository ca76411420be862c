import type { Span } from '../../model/eta-history.js';
import { join, paceOf } from './spans.js';

/** A sudden change shows in at most two of the five slopes between six parts, so even two are not a trend. */
const PARTS = 6;

/**
 * How much the pace changes per unit of progress, if the job slows down or speeds up throughout. The attempt is cut
 * into parts, and this is the gentlest slope between neighbours, or 0 unless all slopes have the same sign.
 */
export function sustainedSlope(spans: readonly Span[]): number {
  const parts = partition(spans);
  if (parts.length < PARTS) return 0;

  const slopes = parts.slice(1).map((part, index) => {
    const before = parts[index] ?? part;
    return (paceOf(part) - paceOf(before)) / ((part.gain + before.gain) / 2);
  });
  return Math.max(0, Math.min(...slopes)) + Math.min(0, Math.max(...slopes));
}

/** Parts of about equal progress. No span is split, since that would spread a single change over several parts. */
function partition(spans: readonly Span[]): Span[] {
  // Single advances are too noisy to be compared.
  if (spans.length < 2 * PARTS) return [];

  const parts: Span[] = [];
  let left = spans.reduce(join).gain;
  let part: Span | undefined;
  for (const [index, span] of spans.entries()) {
    part = part ? join(part, span) : span;
    const next = spans[index + 1];
    if (next && part.gain + next.gain / 2 < left / (PARTS - parts.length)) continue;
    parts.push(part);
    left -= part.gain;
    part = undefined;
  }
  return parts;
}
