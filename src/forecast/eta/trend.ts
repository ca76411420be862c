import type { Span, Spans } from '../../model/eta-history.js';
import { paceOf, totalGain } from './spans.js';

/** A sudden change shows in at most two of the five slopes between six parts, so even two are not a trend. */
const PARTS = 6;

/**
 * How much the pace changes per unit of progress, if the job slows down or speeds up throughout. The attempt is cut
 * into parts, and this is the gentlest slope between neighbours, or 0 unless all slopes have the same sign.
 */
export function sustainedSlope(spans: Spans): number {
  const parts = partition(spans);
  if (parts.length < PARTS) return 0;

  const slopes = parts.slice(1).map((part, index) => {
    const before = parts[index] ?? part;
    return (paceOf(part) - paceOf(before)) / ((part.gain + before.gain) / 2);
  });
  return Math.max(0, Math.min(...slopes)) + Math.min(0, Math.max(...slopes));
}

/** Parts of about equal progress. No span is split, since that would spread a single change over several parts. */
function partition(spans: Spans): Span[] {
  const count = spans.gains.length;
  // Single advances are too noisy to be compared.
  if (count < 2 * PARTS) return [];

  const parts: Span[] = [];
  let left = totalGain(spans);
  let seconds = 0;
  let gain = 0;
  for (let index = 0; index < count; index++) {
    seconds += spans.seconds[index] ?? 0;
    gain += spans.gains[index] ?? 0;
    if (index + 1 < count && gain + (spans.gains[index + 1] ?? 0) / 2 < left / (PARTS - parts.length)) continue;
    parts.push({ seconds, gain });
    left -= gain;
    seconds = 0;
    gain = 0;
  }
  return parts;
}
