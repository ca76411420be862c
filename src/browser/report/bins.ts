import { type Axis, shareAlong, valueAlong } from './scale.js';
import { numberAt } from './table.js';

const BINS = 48;

export interface Bin {
  readonly from: number;
  readonly to: number;
  count: number;
}

/** Bins of equal width on the screen. Plotly's own histogram cannot make those on a log axis. */
export function binsOf(axis: Axis, rows: readonly number[]): Bin[] {
  const bins = Array.from({ length: BINS }, (_, index) => ({
    from: valueAlong(axis, index / BINS),
    to: valueAlong(axis, (index + 1) / BINS),
    count: 0,
  }));
  for (const row of rows) {
    const bin = bins[Math.min(Math.floor(shareAlong(axis, numberAt(axis.column, row)) * BINS), BINS - 1)];
    if (bin) bin.count++;
  }
  return bins;
}
