import {
  type DynamicConfigValue,
  FieldColorModeId,
  MappingType,
  ThresholdsConfigBuilder,
  ThresholdsMode,
  type ValueMapping,
  type ValueMappingResult,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import type { Severity } from '../../../src/model/verdict.js';
import { RISK_SCORES } from '../queries/risk.js';
import { DATASOURCE } from '../variables.js';

export const UNKNOWN = 'unknown';
/** No risk was found, which is no promise that there is none. */
const NO_RISK = '–';

export interface Heading {
  readonly title: string;
  readonly description: string;
  /** Of 24. */
  readonly width?: number;
}

export function refIdAt(index: number): string {
  return String.fromCharCode('A'.charCodeAt(0) + index);
}

export function query(expression: string, index: number): DataqueryBuilder {
  return new DataqueryBuilder().datasource(DATASOURCE).refId(refIdAt(index)).expr(expression);
}

export function colours(base: string, redFrom?: number): ThresholdsConfigBuilder {
  const red = redFrom === undefined ? [] : [{ value: redFrom, color: 'red' }];
  return new ThresholdsConfigBuilder().mode(ThresholdsMode.Absolute).steps([{ value: null, color: base }, ...red]);
}

export function fixedColour(fixedColor: string): DynamicConfigValue {
  return { id: 'color', value: { mode: FieldColorModeId.Fixed, fixedColor } };
}

export function inWords(options: Record<string, ValueMappingResult>): ValueMapping[] {
  return [{ type: MappingType.ValueToText, options }];
}

const SEVERITY_COLOURS = { warning: 'red', info: 'blue' } as const satisfies Record<Severity, string>;

/** The names of the risks that each score stands for. */
export function riskWords(severity: Severity): ValueMapping[] {
  const risks = Object.entries(RISK_SCORES);
  const words = (score: number): ValueMappingResult => {
    const names = risks.filter(([, each]) => score & each).map(([name]) => name.replace('_', ' '));
    return score === 0
      ? { text: NO_RISK, color: 'text' }
      : { text: names.join(', '), color: SEVERITY_COLOURS[severity] };
  };
  return inWords(Object.fromEntries(Array.from({ length: 2 ** risks.length }, (_, score) => [score, words(score)])));
}
