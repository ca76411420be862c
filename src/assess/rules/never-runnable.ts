import type { Finding, Situation } from './rule.js';

/** Reasons that waiting does not cure. Limits per user, account or group are not among them: other jobs end. */
const HOPELESS = new RegExp(
  `^(?:${[
    'DependencyNeverSatisfied',
    'BadConstraints',
    'Partition(?:TimeLimit|NodeLimit|Config)',
    'Invalid(?:Account|QOS)',
    '(?:Account|QOS)NotAllowed',
    'MaxMemPerLimit',
    '(?:QOS|Assoc)Max.*Per(?:Job|Node)(?:Limit)?',
    'QOSMin.*',
  ].join('|')})$`,
);

export function neverRunnableRule({ job: { id, state, reason } }: Situation): Finding | undefined {
  if (state !== 'pending' || !HOPELESS.test(reason)) return undefined;
  return {
    kind: 'never_runnable',
    severity: 'warning',
    cause: 'reason',
    message: `cannot start: ${reason}`,
    advice: reason === 'DependencyNeverSatisfied' ? `scontrol update JobId=${id} Dependency=` : `scancel ${id}`,
  };
}
