import type { RiskKind } from '../model/verdict.js';
import { hungRule } from './rules/hung.js';
import { idleCpusRule, idleGpusRule } from './rules/idle.js';
import { memoryGrowthRule, memoryRule } from './rules/memory.js';
import { neverRunnableRule } from './rules/never-runnable.js';
import { memoryByPastRunsRule, timeByPastRunsRule } from './rules/past-runs.js';
import { type Finding, type Rule, type RuleContext, type Situation, shrunk } from './rules/rule.js';
import { stalledRule } from './rules/stalled.js';
import { timeRule } from './rules/time.js';

/** The most urgent kind first. Of one kind's findings, the first warning counts, or else the first. */
const RULES = Object.values({
  time: [timeRule, timeByPastRunsRule],
  memory: [memoryRule, memoryGrowthRule, memoryByPastRunsRule],
  stalled: [stalledRule, hungRule],
  idle: [idleGpusRule, idleCpusRule],
  never_runnable: [neverRunnableRule],
} satisfies Record<RiskKind, readonly Rule[]>);

function findingsOn(situation: Situation, context: RuleContext): Finding[] {
  const findings: Finding[] = [];
  for (const rules of RULES) {
    let best: Finding | undefined;
    for (const rule of rules) {
      const finding = best?.severity === 'warning' ? undefined : rule(situation, context);
      if (finding && (!best || finding.severity === 'warning')) best = finding;
    }
    if (best) findings.push(best);
  }
  return findings;
}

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
  const findings = findingsOn(situation, context);
  if (findings.length === 0) return NOTHING_FOUND;

  const since = (kind: RiskKind): number => last?.foundSince[kind] ?? now;
  const hasLasted = ({ kind, longestHold = hold }: Finding): boolean =>
    last?.risks.some((risk) => risk.kind === kind) ||
    (isCurrent && now - since(kind) >= shrunk(Math.min(hold, longestHold), 1 / 20, situation));
  const risks = findings.filter(hasLasted);
  // More time would not help a job that hangs, other runs say nothing of it, and that it leaves its CPUs idle goes without saying.
  const hangs = risks.some(({ kind, severity }) => kind === 'stalled' && severity === 'warning');
  return {
    risks: hangs
      ? risks
          .filter(({ kind, cause }) => kind !== 'idle' && cause !== 'history' && cause !== 'siblings')
          .map((risk) => (risk.kind === 'time' ? { ...risk, advice: undefined } : risk))
      : risks,
    foundSince: Object.fromEntries(findings.map(({ kind }) => [kind, since(kind)])),
  };
}
