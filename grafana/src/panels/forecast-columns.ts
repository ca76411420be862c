import * as units from '@grafana/grafana-foundation-sdk/units';
import { basis } from '../queries/forecast.js';
import type { Select } from '../queries/promql.js';
import type { Column } from './rows.js';
import { duration, figure, text } from './table.js';

export function chanceColumns(select: Select, jobs: string): Column[] {
  return [
    text('Forecast from', basis(select, jobs), 'basis'),
    figure('Time-out chance', select('slurm_job_timeout_probability'), units.PercentUnit, { id: 'decimals', value: 0 }),
  ];
}

export function forecastColumns(select: Select, jobs: string): Column[] {
  return [
    ...chanceColumns(select, jobs),
    duration('Left, low', select('slurm_job_remaining_low_seconds')),
    duration('Left, high', select('slurm_job_remaining_high_seconds')),
    duration('Memory full in', select('slurm_job_memory_exhaustion_seconds')),
  ];
}

/** It is a line to paste, and a cell's inspector shows all of it. */
export function adviceColumn(expression: string): Column {
  return text(
    'Advice',
    expression,
    'advice',
    { id: 'custom.minWidth', value: 360 },
    { id: 'custom.inspect', value: true },
  );
}
