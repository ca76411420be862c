import { stripVTControlCharacters } from 'node:util';
import { PROGRAM_FORMATS } from '../formats/programs/index.js';
import type { Inputs } from '../formats/programs/program.js';
import type { Excerpt } from '../sources/source.js';
import { type Bar, Bars } from './bars.js';
import { matchConfigured } from './configured.js';
import { followKeras, type KerasPosition, kerasSighting, RANK, sightingIn } from './formats.js';
import { afterLastBreak, HEAD_BYTES, linesOf as wholeLinesOf } from './lines.js';
import { programIn } from './recognise.js';

export { isOwnFileName, recognisesHead } from './recognise.js';

export interface LogContext extends Inputs {
  /** The admin's regular expressions. */
  readonly patterns: readonly string[];
  /** How long this attempt of the job has run. */
  readonly runningSeconds?: number;
  /** More of this log. */
  read(start: number, length: number): Buffer | undefined;
}

export interface LogPosition {
  /** Absent for a position without a total. */
  readonly fraction?: number;
  readonly format: string;
  readonly covers: 'job' | 'unsure';
  /** Changes when the fraction begins to count something else. */
  readonly series: number;
  /** It is on the last line, so the file's time is that of its last advance. */
  readonly isLatest: boolean;
  readonly isCeiling?: boolean;
  /** The log's own word on the whole run, as of this position. */
  readonly remainingSeconds?: number;
}

/** What has been made of a log so far. */
export interface LogState {
  /** Where the first line begins that has not been seen whole. */
  readonly offset: number;
  readonly seen: readonly Bar[];
  readonly dropped: readonly number[];
  readonly keras?: KerasPosition;
  readonly program?: { readonly index: number; readonly state: unknown };
  readonly main?: Bar;
  /** The main bar is on the last line, so the file's time is that of its last advance. */
  readonly isLatest?: boolean;
  /** The log had a bar and is empty now, as just after it was rotated. */
  readonly isEmptied?: boolean;
  /** The configured patterns ran out of time when they were last tried on this log. */
  readonly isTooSlow?: boolean;
  /** How many more of its changes they sit out. */
  readonly rests?: number;
}

const LONGEST_LINE = 2000;
/** A log with a built-in bar is read in every round, and a slow pattern must not cost its time in each. */
const RESTS = 9;
const CURSOR_UP = '\u001b[A';
/** What Slurm writes to standard error when it ends an attempt. */
const END_OF_ATTEMPT = /\*\*\* JOB \d+ ON \S+ CANCELLED AT /;

/** Whole lines that could hold a count, each with its terminator, and an empty one for each other line with text. */
function linesOf(content: Buffer, skipFirst: boolean): string[] {
  const lines = content.toString('utf8').match(/[^\r\n]+[\r\n]?|^[\r\n]/g) ?? [];
  return lines
    .slice(skipFirst ? 1 : 0)
    .filter((line) => line.trim() !== '')
    .map((line) => {
      // A trailing cursor-up marks an inner bar.
      if (line.length > LONGEST_LINE || line.includes(CURSOR_UP) || !/\d/.test(line)) return '';
      return (line.includes('\u001b') ? stripVTControlCharacters(line) : line)
        .replaceAll('\b', '')
        .replace(/^\ufeff/, '');
    });
}

/** Takes in what is new in a log's tail. */
export function followLog(content: Buffer, excerpt: Excerpt<LogState>, context: LogContext): LogState {
  const { patterns } = context;
  const { start, previous, previousSize } = excerpt;
  const continues = previousSize > 0;
  // Without a previous state, the earlier bytes are those of an earlier attempt.
  const offset = continues ? (previous?.offset ?? previousSize) : 0;
  const lines = linesOf(content.subarray(Math.max(offset - start, 0)), offset < start);
  const rests = previous?.rests ?? 0;
  const matched = rests > 0 ? 'too_slow' : matchConfigured(patterns, lines);
  const configured = typeof matched === 'string' ? undefined : matched;
  // A bar that can no longer be followed would look stalled.
  const followed = (previous?.seen ?? []).filter(({ rank }) => configured || rank !== RANK.configured);

  let bars = new Bars(continues ? followed : [], previous?.dropped ?? []);
  let keras = continues ? previous?.keras : undefined;
  let lastKey = previous?.isLatest ? previous.main?.key : undefined;
  for (const [index, line] of lines.entries()) {
    lastKey = undefined;
    if (line === '') continue;
    if (line.includes('CANCELLED') && END_OF_ATTEMPT.test(line)) {
      [bars, keras] = [new Bars([], []), undefined];
      continue;
    }
    const position = followKeras(keras, line);
    const sighting =
      configured?.[index] ?? (position && position !== keras ? kerasSighting(position) : sightingIn(line));
    keras = position;
    if (sighting) lastKey = bars.add(sighting);
  }

  const { seen, dropped, main } = bars;
  const lastBreak = afterLastBreak(content);
  return {
    offset: Math.max(offset, lastBreak > 0 ? start + lastBreak : 0),
    seen,
    dropped,
    keras,
    program: followProgram(continues ? previous?.program : undefined, content, start, offset, context),
    main,
    isLatest: main && main.key === lastKey,
    isEmptied: (content.length === 0 && (previous?.main !== undefined || previous?.isEmptied)) || undefined,
    isTooSlow: matched === 'too_slow' || undefined,
    rests: matched === 'too_slow' && main ? (rests || RESTS + 1) - 1 : undefined,
  };
}

function followProgram(
  before: LogState['program'],
  content: Buffer,
  start: number,
  offset: number,
  context: LogContext,
): LogState['program'] {
  const lines = wholeLinesOf(content.subarray(Math.max(offset - start, 0))).slice(offset < start ? 1 : 0);
  const from = Math.max(offset, start);
  const head = (): string[] =>
    from > 0 ? wholeLinesOf(context.read(0, Math.min(from, HEAD_BYTES)) ?? Buffer.alloc(0)) : [];
  const index = before?.index ?? programIn(offset === 0 ? [...head(), ...lines] : lines);
  const format = PROGRAM_FORMATS[index ?? -1];
  if (index === undefined || !format) return undefined;
  let state = before ? before.state : head().reduce(format.line, format.prepare(context));
  if (offset < start || (!before && from > HEAD_BYTES)) state = format.afterGap(state);
  return { index, state: lines.reduce(format.line, state) };
}

/** What the log says of the job's progress. */
export function positionOf(
  { program, main, isLatest = false }: LogState,
  totalFromComment?: number,
): LogPosition | undefined {
  const format = PROGRAM_FORMATS[program?.index ?? -1];
  const position = main?.rank === RANK.configured ? undefined : format?.read(program?.state);
  if (format && position) {
    const { done, total = totalFromComment, covers, isCeiling, remainingSeconds } = position;
    const fraction = total && done <= total ? done / total : undefined;
    return { fraction, format: format.name, covers, series: total ?? 0, isLatest: false, isCeiling, remainingSeconds };
  }
  return main && { fraction: main.done / main.total, format: 'counter', covers: 'unsure', series: main.key, isLatest };
}
