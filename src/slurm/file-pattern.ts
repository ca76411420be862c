import type { Job } from '../model/job.js';
import { type Bytes, textToBytes } from '../util/text.js';

export type PatternJob = Pick<
  Job,
  | 'rawId'
  | 'sluid'
  | 'arrayJobId'
  | 'arrayTaskId'
  | 'user'
  | 'nameBytes'
  | 'batchHost'
  | 'batchHostName'
  | 'restarts'
  | 'workDir'
>;

/** How one range of Slurm's releases reads a file name pattern. */
export interface PatternRules {
  /** The letters that it expands. */
  readonly letters: string;
  /** Whether `%N` is the host's name. Otherwise it is the node's. */
  readonly usesHostName: boolean;
  /** Any backslash turns expansion off and is dropped. This says whether two in a row leave one. */
  readonly keepsEscapedBackslash: boolean;
  /** Whether `%3q`, with a letter that it does not expand, stays so. Otherwise it becomes `3q`. */
  readonly keepsUnknownPadded: boolean;
}

export const RULES_UP_TO_24_05: PatternRules = {
  letters: 'AaJjNnstux',
  usesHostName: true,
  keepsEscapedBackslash: true,
  keepsUnknownPadded: false,
};
export const RULES_FROM_24_11: PatternRules = { ...RULES_UP_TO_24_05, letters: 'AabJjNnstux' };
export const RULES_FROM_25_11: PatternRules = {
  letters: 'AabJjNnrSstux',
  usesHostName: false,
  keepsEscapedBackslash: false,
  keepsUnknownPadded: true,
};
/** For the exporter's own settings, which mean the same under every release. */
const OWN_RULES: PatternRules = {
  letters: 'AabJjNnrstux',
  usesHostName: false,
  keepsEscapedBackslash: true,
  keepsUnknownPadded: true,
};

/** Linux opens no path of this many bytes or more. */
export const PATH_MAX = 4096;
/** What Slurm puts for `%a` outside an array. */
const NO_TASK = 4_294_967_294;
const MAX_PADDING = 10;
const PLACEHOLDER = /(%%|%\d*[A-Za-z])/;

function placeholderValues(job: PatternJob, rules: PatternRules): Record<string, number | Bytes | undefined> {
  const task = job.arrayTaskId ?? NO_TASK;
  return {
    A: job.arrayJobId,
    a: task,
    b: task % 10,
    J: job.rawId,
    j: job.rawId,
    N: ((rules.usesHostName && job.batchHostName) || job.batchHost).split('.')[0],
    n: 0,
    r: job.restarts ?? 0,
    S: job.sluid,
    s: 'batch',
    t: 0,
    u: textToBytes(job.user),
    x: job.nameBytes,
  };
}

/** The expansion in pieces, so that its length is known before it is built. */
function expandedPieces(pattern: Bytes, job: PatternJob, rules: PatternRules): Bytes[] {
  if (pattern.includes('\\')) return [pattern.replace(/\\(\\?)/g, rules.keepsEscapedBackslash ? '$1' : '')];
  const values = placeholderValues(job, rules);
  return pattern.split(PLACEHOLDER).map((piece, index) => {
    const isPlainText = index % 2 === 0;
    if (isPlainText) return piece;
    if (piece === '%%') return '%';
    const [width, letter] = [piece.slice(1, -1), piece.slice(-1)];
    const value = rules.letters.includes(letter) ? values[letter] : undefined;
    if (value === undefined) return rules.keepsUnknownPadded ? piece : piece.slice(-2);
    return typeof value === 'string' ? value : String(value).padStart(Math.min(Number(width), MAX_PADDING), '0');
  });
}

/**
 * Expands sbatch's `%` patterns as they come out for the batch script, and anchors a relative pattern at the working
 * directory. Gives undefined where the path would reach PATH_MAX, as a long name in many `%x` can.
 */
export function expandFilePattern(pattern: Bytes, job: PatternJob, rules = OWN_RULES): Bytes | undefined {
  const anchor = pattern.startsWith('/') ? '' : `${job.workDir.replace(/\/$/, '')}/`;
  const pieces = [anchor, ...expandedPieces(pattern, job, rules)];
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  return length < PATH_MAX ? pieces.join('') : undefined;
}
