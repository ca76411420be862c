import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { NEAR_LIMIT } from '../../src/model/verdict.js';
import { decode } from './eta-trace.js';
import { replay, type Sample, type Seen } from './memory-replay.js';

type Detector = (seen: Seen) => boolean;
type Series = readonly Sample[];

/** Requests, as multiples of a series' peak. */
const [TOO_SMALL, ENOUGH] = [
  [0.8, 0.95],
  [1.1, 1.25, 2],
];
/** A warning counts if it comes this share of the run before the kill. An earlier kill than that is left out. */
const LEAD = 0.1;
/** A flat series has four fifths of its samples in a band that is this share of its peak wide. */
const FLAT = 0.05;

const isFull: Detector = ({ pressure }) => pressure >= NEAR_LIMIT;
const grows: Detector = ({ growth }) => growth !== undefined;
const DETECTORS: Readonly<Record<string, Detector>> = {
  '90% of the request': isFull,
  'steady trend': grows,
  either: (seen) => isFull(seen) || grows(seen),
};

function read(path: string): Series {
  const samples: Sample[] = [];
  for (const [index, line] of decode(readFileSync(path))
    .split(/\r\n|\r|\n/)
    .entries()) {
    if (line.trim() === '' || (index === 0 && /^"?\p{L}/u.test(line))) continue;
    const [seconds = Number.NaN, bytes = Number.NaN, ...rest] = line.split(',').map((field) => Number(field || '-'));
    if (rest.length > 0 || !Number.isFinite(seconds + bytes) || bytes < 0 || seconds < (samples.at(-1)?.seconds ?? 0)) {
      throw new Error(`${path}, line ${index + 1}: expected seconds that count up, and bytes, but found "${line}"`);
    }
    samples.push({ seconds, bytes });
  }
  if (samples.length === 0) throw new Error(`${path}: no seconds,bytes rows`);
  return samples;
}

const peakOf = (series: Series): number => series.reduce((peak, { bytes }) => Math.max(peak, bytes), 0);
const leadOf = (series: Series): number => LEAD * (series.at(-1)?.seconds ?? 0);
const under = (series: Series, multiple: number): Seen[] => replay(series, multiple * peakOf(series));

function isFlat(series: Series): boolean {
  const sorted = series.map(({ bytes }) => bytes).sort((a, b) => a - b);
  const quantile = (share: number): number => sorted[Math.floor(share * sorted.length)] ?? 0;
  return quantile(0.9) - quantile(0.1) <= FLAT * peakOf(series);
}

function percent(hits: readonly boolean[]): string {
  return hits.length === 0 ? '-' : `${Math.round((100 * hits.filter(Boolean).length) / hits.length)}%`;
}

function kills(series: Series, detector: Detector): boolean[] {
  return TOO_SMALL.flatMap((multiple) => {
    const seen = under(series, multiple);
    const due = (series[seen.length]?.seconds ?? 0) - leadOf(series);
    return due < 0 ? [] : [seen.some((each) => each.seconds <= due && detector(each))];
  });
}

function run([typed, ...extra]: string[]): string[] {
  if (!typed || typed.startsWith('-') || extra.length > 0) throw new Error('usage: npm run bench:memory -- DIR');
  const directory = resolve(process.env.INIT_CWD ?? '.', typed);
  const names = readdirSync(directory).filter((name) => /\.csv$/i.test(name));
  if (names.length === 0) throw new Error(`${directory}: no .csv files`);
  const all = names.map((name) => read(join(directory, name)));

  const line = (label: string, cells: string[]): string =>
    label.padEnd(20) + cells.map((cell) => cell.padStart(16)).join('');
  const flat = all.filter(isFlat);
  const trending = flat.filter((series) => ENOUGH.some((multiple) => under(series, multiple).some(grows)));
  return [
    line('detector', ['recall', ...ENOUGH.map((multiple) => `false at ${multiple}`)]),
    ...Object.entries(DETECTORS).map(([name, detector]) =>
      line(name, [
        percent(all.flatMap((series) => kills(series, detector))),
        ...ENOUGH.map((multiple) => percent(all.map((series) => under(series, multiple).some(detector)))),
      ]),
    ),
    `${all.length} series, with ${all.flatMap((series) => kills(series, isFull)).length} kills after their first tenth`,
    `a trend in ${trending.length} of ${flat.length} flat series`,
  ];
}

try {
  console.log(run(process.argv.slice(2)).join('\n'));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
