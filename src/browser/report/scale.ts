import { type Column, type NumberColumn, numberAt } from './table.js';
import { type Unit, unitFor } from './units.js';

export interface Choice<Of extends Column = NumberColumn> {
  readonly column: Of;
  readonly isLog: boolean;
}

/** A chosen field, with the extent of the jobs that are plotted in the field's own unit. */
export interface Scale extends Choice {
  readonly low: number;
  readonly high: number;
}

export interface Axis extends Scale {
  readonly unit: Unit;
  /** The part that is on the screen. */
  readonly visible: Scale;
}

const PADDING = 0.03;

export function scaleOf(choice: Choice, rows: readonly number[]): Scale {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const row of rows) {
    low = Math.min(low, numberAt(choice.column, row));
    high = Math.max(high, numberAt(choice.column, row));
  }
  if (low < high) return { ...choice, low, high };
  // A single value has no extent to divide by.
  if (choice.isLog) return { ...choice, low: low / 2, high: high * 2 };
  const margin = choice.column.kind === 'timestamp' ? 3600 : unitFor(choice.column.kind, high).size;
  return { ...choice, low: Math.max(low - margin, 0), high: high + margin };
}

/** Scales of one kind share a unit, so that they can be compared by eye. A `zoom` that makes no range is ignored. */
export function axisOf(scale: Scale, other: Scale = scale, [low = 0, high = 0]: readonly number[] = []): Axis {
  const { kind } = scale.column;
  const isZoomed = low < high && (low > 0 || !scale.isLog);
  const ends = isZoomed ? { low, high } : { low: valueAlong(scale, -PADDING), high: valueAlong(scale, 1 + PADDING) };
  const unit = unitFor(kind, Math.max(scale.high, other.column.kind === kind ? other.high : 0));
  return { ...scale, unit, visible: { ...scale, ...ends } };
}

/** 0 at the low end, and 1 at the high end. */
export function shareAlong({ low, high, isLog }: Scale, value: number): number {
  return isLog ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

export function valueAlong({ low, high, isLog }: Scale, share: number): number {
  return isLog ? low * (high / low) ** share : low + (high - low) * share;
}

export function coordinates({ column, unit }: Axis, rows: readonly number[]): number[] {
  return rows.map((row) => numberAt(column, row) / unit.size);
}
