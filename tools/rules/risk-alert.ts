// Alerts about running and pending jobs. The exporter's verdict decides whether they fire, and how severe they are.

import type { RiskKind } from '../../src/model/verdict.js';
import type { Alert } from './alert.js';
import { type JobAlert, jobAlert } from './job-alert.js';
import { block, byRecency, copy, EXPORTER, failing, JOB, lines, oneEach, optionalLabels } from './promql.js';

/** The default of --risk.hold. An exporter that has run for less may not have raised its risks again yet. */
export const HOLD_SECONDS = 300;

export interface RiskAlert extends Omit<JobAlert, 'info' | 'severity' | 'when'> {
  readonly risk: RiskKind;
  /** A risk that is only informational raises no alert. */
  readonly warningsOnly?: boolean;
  /** Where alerts share a risk, lines that choose among the jobs that have it. */
  readonly only?: readonly string[];
  /** Lines that give the figure for the text. They may narrow the choice of jobs further. */
  readonly when: readonly string[];
  /** Firing alerts that go on without their risk, beyond those of an exporter that has only just restarted. */
  readonly alsoKept?: string;
}

export function firing(name: string): string {
  return `ALERTS{alertname="${name}", alertstate="firing"}`;
}

export function causedBy(risk: RiskKind, causes: string): string {
  return `slurm_job_risk_cause_info{risk="${risk}", cause=~"${causes}"}`;
}

/** The firing alerts that are older than their exporter, if that started within so many seconds. */
export function fromBeforeRestart(name: string, seconds: number): string {
  const started = `max by (${EXPORTER}) (process_start_time_seconds > time() - ${seconds})`;
  // The value of ALERTS_FOR_STATE is the time at which the alert began.
  return lines(
    firing(name),
    `and on (${JOB}) ${block(`ALERTS_FOR_STATE{alertname="${name}"}`, `< on (${EXPORTER}) group_left () ${started}`)}`,
  );
}

export function riskAlert({ risk, warningsOnly, when, alsoKept, only = [], ...alert }: RiskAlert): Alert {
  const { adding = [], transient = [] } = alert;
  const kept = [fromBeforeRestart(alert.name, HOLD_SECONDS), ...(alsoKept ? [alsoKept] : [])];
  const verdict = oneEach(
    JOB,
    'severity',
    byRecency(`slurm_job_risk{risk="${risk}"${warningsOnly ? ', severity="warning"' : ''}}`),
    ...only,
    ...kept.map((alerts) => `or on (${JOB}) ${block(alerts)}`),
  );
  return jobAlert({
    ...alert,
    info: 'slurm_job_info',
    // While squeue fails, the exporter serves its last verdict for some minutes. No alert should begin on that.
    when: [...when, `unless on (${EXPORTER}) ${failing('jobs')}`],
    adding: [
      copy('severity', JOB, verdict),
      optionalLabels('advice', `slurm_job_advice_info{risk="${risk}"}`),
      ...adding,
    ],
    transient: ['advice', ...transient],
    severity: '{{ $labels.severity }}',
  });
}
