import { type Alert, runbookOf } from './alert.js';
import type { Case } from './cases/case.js';
import { CASES } from './cases/index.js';
import { using } from './cases/memory.js';
import { GIB, HOUR, JOB, job, type Labels, running, type Series, TARGET, valueAt } from './cases/series.js';
import { VPENSO_CASES } from './cases/vpenso.js';
import { ALERTS } from './groups.js';

type Section = Record<string, unknown>;

function selector(metric: string, labels: Labels): string {
  const matchers = Object.entries(labels).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return `${metric}{${matchers.join(', ')}}`;
}

/** promtool's notation: `5+1x2` is 5 6 7, `_x2` two missing samples, and `stale` the end of a series. */
function notation(samples: readonly (number | undefined)[]): string {
  const parts: string[] = [];
  for (let start = 0, end = 1; start < samples.length; start = end++) {
    const first = samples[start];
    const slope = (samples[end] ?? first ?? 0) - (first ?? 0);
    const continued = (index: number): number | undefined =>
      first === undefined ? first : first + slope * (index - start);
    while (end < samples.length && samples[end] === continued(end)) end++;
    const more = end - start - 1;
    if (first === undefined) parts.push(start === 0 ? '_' : 'stale', ...(more > 0 ? [`_x${more}`] : []));
    else parts.push(more > 0 ? `${first}${slope < 0 ? '' : '+'}${slope}x${more}` : `${first}`);
  }
  return parts.join(' ');
}

function inputOf(series: readonly Series[], minutes: number, step: number): Section[] {
  return series.flatMap(({ metric, labels, values }) => {
    const samples = Array.from({ length: minutes / step + 1 }, (_, index) => valueAt(values, index * step));
    if (samples.every((sample) => sample === undefined)) return [];
    return { series: selector(metric, labels), values: notation(samples) };
  });
}

function testOf({ name, summary }: Alert, { minutes = 30, step = 1, ...test }: Case): Section {
  const [end, whole] = [`${minutes}m`, `[${minutes + 1}m]`];
  const counted = (expr: string, value: number): Section => ({
    expr,
    eval_time: end,
    exp_samples: value > 0 ? [{ labels: '{}', value }] : [],
  });
  const fired = (matcher: string): string => `count(count_over_time(ALERTS{${matcher}, alertstate="firing"}${whole}))`;
  // The value of ALERTS_FOR_STATE is the time at which the alert began.
  const begun = `sum(1 + changes(ALERTS_FOR_STATE{alertname="${name}"}${whole}))`;
  return {
    name: `${name} ${test.title}`,
    interval: `${step}m`,
    input_series: inputOf(test.series, minutes, step),
    alert_rule_test: Object.entries(test.at ?? {}).map(([minute, expected]) => ({
      alertname: name,
      eval_time: `${minute}m`,
      exp_alerts: expected.map(({ labels, description }) => ({
        exp_labels: labels,
        exp_annotations: { summary, description, runbook_url: runbookOf(name) },
      })),
    })),
    promql_expr_test: [
      counted(fired(`alertname="${name}"`), test.raised),
      ...(test.raised > 0 ? [counted(begun, test.raised)] : []),
      ...(test.alone ? [counted(fired(`alertname!="${name}"`), 0)] : []),
    ],
  };
}

/** A file has one evaluation interval, so it holds the cases with this step. */
export function alertTests(step: number): Section {
  const casesOf = ({ name }: Alert): Case[] => (CASES[name] ?? []).filter((test) => (test.step ?? 1) === step);
  return {
    rule_files: ['alerts.yml'],
    evaluation_interval: `${step}m`,
    tests: ALERTS.flatMap((alert) => casesOf(alert).map((test) => testOf(alert, test))),
  };
}

export function recordingTests(): Section {
  const series = [
    ...running({ remaining: 11 * HOUR }),
    ...using({ used: 100, taskPeak: 75, nodes: 2 }),
    job('memory_peak_bytes', 125 * GIB),
  ];
  const ratios = {
    time_used: 0.1,
    time_projected: 1.2,
    memory_used: 0.5,
    memory_peak: 0.625,
    memory_fullest_node: 0.75,
  };
  const promql_expr_test = Object.entries(ratios).map(([name, value]) => {
    const expr = `slurm_job:${name}:ratio`;
    return { expr, eval_time: '0m', exp_samples: [{ labels: selector(expr, JOB), value }] };
  });
  return {
    rule_files: ['recording-rules.yml'],
    tests: [
      { name: 'the ratios of a two-node job', interval: '1m', input_series: inputOf(series, 0, 1), promql_expr_test },
    ],
  };
}

export function vpensoTests(): Section {
  const tests = VPENSO_CASES.map(({ title, series, gives }) => ({
    name: title,
    interval: '1m',
    input_series: inputOf(series, 10, 1),
    promql_expr_test: Object.entries(gives).map(([expr, samples]) => ({
      expr,
      eval_time: '10m',
      exp_samples: (typeof samples === 'number' ? [[{}, samples] as const] : samples).map(([labels, value]) => ({
        labels: selector(expr, { ...TARGET, ...labels }),
        value,
      })),
    })),
  }));
  return { rule_files: ['vpenso-names.yml'], tests };
}
