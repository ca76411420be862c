import type { Site } from '../../model/site.js';
import type { Risk } from '../../model/verdict.js';
import type { Evidence } from '../evidence.js';
import type { Outlook } from '../outlook.js';

/** What a rule has found. It becomes a risk once it has lasted for --risk.hold. */
export interface Finding extends Risk {
  /** Which of the rule's tests it comes from. */
  readonly cause: string;
  /** Seconds. Where the kill may be close, there is no time to wait for the whole hold. */
  readonly longestHold?: number;
}

export interface Situation extends Evidence {
  readonly outlook: Outlook | undefined;
}

export interface RuleContext {
  readonly site: Site | undefined;
  /** Steady time. */
  readonly now: number;
  /** The same attempt at the assessment before. */
  readonly last: (Situation & { readonly risks: readonly Finding[] }) | undefined;
}

/** Judges one job for one kind of risk. */
export type Rule = (situation: Situation, context: RuleContext) => Finding | undefined;

/** A delay is at most this share of the job's limit, so that a short job is warned while it lives. */
export function shrunk(seconds: number, share: number, { job }: Evidence): number {
  return Math.min(seconds, share * (job.timeLimit ?? Infinity));
}
