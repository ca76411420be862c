import type { FinishedJob } from '../model/finished-job.js';
import type { Field } from './fields.js';

/** A field as other tools get it: times in ISO 8601 and UTC, numbers without a unit, null where unknown. */
export function plainValue(field: Field, job: FinishedJob): string | number | null {
  const value = field.value(job);
  if (typeof value !== 'number') return value ?? null;
  if (field.kind === 'timestamp') return new Date(value * 1000).toJSON()?.replace('.000Z', 'Z') ?? null;
  // Six places also keep a tiny ratio from being written with an exponent.
  return field.kind === 'ratio' ? Math.round(value * 1e6) / 1e6 : value;
}
