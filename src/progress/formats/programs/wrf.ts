import { defineProgram, sum } from '../format.js';
import { numberIn } from '../rules.js';

/** Model time, in seconds. */
interface State {
  start?: number;
  length?: number;
  day?: number;
  now?: number;
}

const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 } as const;

function dayOf(year: number, month: number, day: number): number {
  return Date.UTC(year, month - 1, day) / 1000;
}

function periodOf(namelist: string): State {
  // The first value of each list is that of the outermost domain.
  const value = (key: string): number | undefined =>
    numberIn(namelist, new RegExp(String.raw`\b${key}[ \t]{0,60}=[ \t]{0,60}(\d{1,9})`, 'i'));
  const seconds = (key: (unit: string) => string): number =>
    sum(Object.entries(UNITS).map(([unit, size]) => (value(key(unit)) ?? 0) * size));
  const moment = (edge: string): number =>
    dayOf(value(`${edge}_year`) ?? Number.NaN, value(`${edge}_month`) ?? 1, 0) + seconds((unit) => `${edge}_${unit}`);
  const start = moment('start');
  // As in WRF, the end date counts only if no length is given.
  const length = seconds((unit) => `run_${unit}s`) || moment('end') - start;
  return Number.isFinite(start + length) ? { start, length } : {};
}

export const wrf = defineProgram<State>({
  name: 'wrf',
  recognises: /^Timing for main[: ]|^WRF V\d[\d.]{0,9} MODEL/,
  ownFiles: /^rsl\.out\.0000$/,
  inputs: (files) => periodOf(files.sibling('namelist.input')?.replace(/!.*/g, '') ?? ''),
  rules: [
    // With an adaptive step, `(dt= 72.00)` follows `main`.
    [
      /^Timing for main[^:]{0,20}: time (\d{4})-(\d\d)-(\d\d)_/,
      (state, year, month, day) => ({ ...state, day: dayOf(year, month, day) }),
    ],
    [
      /^Timing for main[^:]{0,20}: time [\d-]{10}_(\d\d):(\d\d):(\d\d) on domain {1,4}1:/,
      (state, hour, minute, second) => ({ ...state, now: (state.day ?? 0) + hour * 3600 + minute * 60 + second }),
    ],
  ],
  position: ({ start, length, now }) =>
    start === undefined || now === undefined ? undefined : { done: now - start, total: length, covers: 'job' },
});
