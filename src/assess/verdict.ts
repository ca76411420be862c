import type { RiskKind } from '../model/verdict.js';
import { memoryRule } from './rules/memory.js';
import { neverRunnableRule } from './rules/never-runnable.js';
import { type Finding, type Rule, type RuleContext, type Situation, shrunk } from './rules/rule.js';
import { stalledRule } from './rules/stalled.js';
import { timeRule } from './rules/time.js';

/** The most urgent first. */
const RULES = Object.values({
  time: timeRule,
  memory: memoryRule,
  stalled: stalledRule,
  never_runnable: neverRunnableRule,
} satisfies Record<RiskKind, Rule>);

export interface Verdict {
  /** The findings that have lasted. */
  readonly risks: readonly Finding[];
  /** The steady time since which each kind of risk has been found without a break. */
  readonly foundSince: Readonly<Partial<Record<RiskKind, number>>>;
}

export interface VerdictContext extends RuleContext {
  readonly last: (Situation & Verdict) | undefined;
  /** Seconds that a finding must last. */
  readonly hold: number;
  /** False while squeue fails. An old job list shows nothing to have lasted. */
  readonly isCurrent: boolean;
}

export const NOTHING_FOUND: Verdict = { risks: [], foundSince: {} };

export function verdictOn(situation: Situation, context: VerdictContext): Verdict {
  const { last, now, hold, isCurrent } = context;
  const findings = RULES.map((rule) => rule(situation, context)).filter((finding) => finding !== undefined);
  if (findings.length === 0) return NOTHING_FOUND;

  const since = (kind: RiskKind): number => last?.foundSince[kind] ?? now;
  const hasLasted = ({ kind, longestHold = hold }: Finding): boolean =>
    last?.risks.some((risk) => risk.kind === kind) ||
    (isCurrent && now - since(kind) >= shrunk(Math.min(hold, longestHold), 1 / 20, situation));
  const risks = findings.filter(hasLasted);
  // More time would not help a job that hangs.
  const hangs = risks.some(({ kind, severity }) => kind === 'stalled' && severity === 'warning');
  return {
    risks: hangs ? risks.map((risk) => (risk.kind === 'time' ? { ...risk, advice: undefined } : risk)) : risks,
    foundSince: Object.fromEntries(findings.map(({ kind }) => [kind, since(kind)])),
  };
}
