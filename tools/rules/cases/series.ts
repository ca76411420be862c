import type { RiskKind } from '../../../src/model/verdict.js';

export const MINUTE = 60;
export const HOUR = 3600;
export const GIB = 2 ** 30;

export type Labels = Readonly<Record<string, string>>;
/** A constant, or the value at each minute. Undefined is no series. */
export type Values = number | undefined | ((minute: number) => number | undefined);

export interface Series {
  readonly metric: string;
  readonly labels: Labels;
  readonly values: Values;
}

export const TARGET = { cluster: 'a', job: 'hpc', instance: 'login:10341' } as const;
export const JOB = { ...TARGET, job_id: '7', user: 'user1' } as const;
export const CARRIED = { name: 'train', account: 'vision', array_job_id: '7' } as const;

export function valueAt(values: Values, minute: number): number | undefined {
  return typeof values === 'function' ? values(minute) : values;
}

/** `before` up to the minute, and `after` from it on. */
export function switchAt(minute: number, before: Values, after?: Values): Values {
  return (now) => valueAt(now < minute ? before : after, now);
}

export function slurm(name: string, values: Values, labels: Labels = {}): Series {
  return { metric: `slurm_${name}`, labels: { ...TARGET, ...labels }, values };
}

export function exporter(name: string, values: Values, labels: Labels = {}): Series {
  return slurm(`exporter_${name}`, values, labels);
}

export function collector(name: string, success: Values): Series {
  return exporter('collector_success', success, { collector: name });
}

export function job(name: string, values: Values, labels: Labels = {}): Series {
  return { metric: `slurm_job_${name}`, labels: { ...JOB, ...labels }, values };
}

export function info(values: Values = 1, labels: Labels = {}): Series {
  return job('info', values, { ...CARRIED, nodelist: 'node1', resumable: 'false', ...labels });
}

export function risk(name: RiskKind, values: Values = 1, severity = 'warning'): Series {
  return job('risk', values, { risk: name, severity });
}

/** A warning as the exporter serves it, with its cause and advice. */
export function found(name: RiskKind, cause: string, advice?: string, values: Values = 1): Series[] {
  const advised = advice ? [job('advice_info', values, { risk: name, advice })] : [];
  return [risk(name, values), job('risk_cause_info', values, { risk: name, cause }), ...advised];
}

export function waiting(): Series[] {
  return [info(), job('state', 1, { state: 'pending', reason: 'Priority' })];
}

/** The exporter raises the risk at this minute. */
export function riskFrom(minute: number, name: RiskKind, severity?: string): Series {
  return risk(name, switchAt(minute, undefined, 1), severity);
}

export interface Run {
  /** Running time at minute 0. */
  readonly age?: number;
  readonly limit?: Values;
  readonly remaining?: Values;
  readonly source?: string;
  readonly state?: string;
  readonly infos?: readonly Series[];
}

export function running({ age = HOUR, limit = 10 * HOUR, remaining, source = 'file', ...run }: Run = {}): Series[] {
  const elapsed = (minute: number): number => age + minute * MINUTE;
  const overrun: Values = (minute) => {
    const [needs, has] = [valueAt(remaining, minute), valueAt(limit, minute)];
    return needs === undefined || has === undefined ? undefined : elapsed(minute) + needs - has;
  };
  return [
    ...(run.infos ?? [info()]),
    job('state', 1, { state: run.state ?? 'running', reason: 'None' }),
    job('elapsed_seconds', elapsed),
    job('time_limit_seconds', limit),
    job('estimated_remaining_seconds', remaining),
    job('projected_overrun_seconds', overrun),
    job('progress_info', remaining === undefined ? undefined : 1, { source }),
  ];
}

export function finished(labels: Labels, figures: Readonly<Record<string, number>>): Series[] {
  return [
    { metric: 'slurm_finished_job_info', labels: { ...JOB, ...CARRIED, resumable: 'false', ...labels }, values: 1 },
    ...Object.entries(figures).map(([name, values]) => ({ metric: `slurm_finished_job_${name}`, labels: JOB, values })),
  ];
}

export function death(name: RiskKind, advice: string, severity = 'warning'): Series {
  const labels = { ...JOB, risk: name, severity, ...(advice && { advice }) };
  return { metric: 'slurm_finished_job_advice_info', labels, values: 1 };
}

/** The exporter stops at this minute, and is back two minutes later. */
export function restartedAt(minute: number, series: readonly Series[]): Series[] {
  const back = minute + 2;
  const started = {
    metric: 'process_start_time_seconds',
    labels: TARGET,
    values: switchAt(back, -HOUR, back * MINUTE),
  };
  return retimed([...series, started], (now) => (now < minute || now >= back ? now : undefined));
}

/** These values, with no series from one minute up to another. */
export function withGap(from: number, to: number, values: Values = 1): Values {
  return switchAt(from, values, switchAt(to, undefined, values));
}

export function relabelled(series: readonly Series[], labels: Labels): Series[] {
  return series.map((each) => ({ ...each, labels: { ...each.labels, ...labels } }));
}

/** The same series, showing at each minute what they held at another, or nothing. */
export function retimed(series: readonly Series[], shown: (minute: number) => number | undefined): Series[] {
  return series.map((each) => ({
    ...each,
    values: (minute) => {
      const then = shown(minute);
      return then === undefined ? undefined : valueAt(each.values, then);
    },
  }));
}
