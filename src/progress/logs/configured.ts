import { createContext, Script } from 'node:vm';
import { codeOf } from '../../util/errors.js';
import { parseFraction } from '../fraction.js';
import { RANK, type Sighting } from './formats.js';

/** For all of the admin's patterns over one log's new lines. */
const TIME_LIMIT_MS = 250;
/** So many timeouts within this time bound what a bad pattern can cost all other jobs. */
const MAX_TIMEOUTS = 8;
const REST_MS = 60_000;

/** Python's `(?P<name>…)` is accepted too. Throws if the pattern is no use. */
export function compileLogPattern(source: string): RegExp {
  const pattern = new RegExp(source.replaceAll('(?P<', '(?<'));
  // An empty first alternative matches at once, and the match lists the named groups.
  const groups = new RegExp(`|${pattern.source}`).exec('')?.groups ?? {};
  if ('percent' in groups || ('done' in groups && 'total' in groups)) return pattern;
  throw new Error('it lacks the named groups');
}

function sightingOf(patterns: readonly RegExp[], line: string): Sighting | undefined {
  const text = line.replace(/[\r\n]$/, '');
  for (const [index, pattern] of patterns.entries()) {
    const match = pattern.exec(text);
    // A line that is still being written may end in half a number.
    if (!match?.groups || (text === line && /\d$/.test(match[0]) && match.index + match[0].length === text.length))
      continue;
    const { done, total, percent } = match.groups;
    const result = parseFraction(percent === undefined ? `${done}/${total}` : `${percent}%`);
    if ('problem' in result) continue;
    return { identity: `configured ${index} ${total}`, rank: RANK.configured, done: 100 * result.fraction, total: 100 };
  }
  return undefined;
}

let sandbox: { task?: () => unknown } | undefined;
const RUN_TASK = new Script('task()');
let timeouts: number[] = [];

/**
 * One sighting or none per line. `too_slow`: the patterns ran out of time on these lines, as one that backtracks
 * without end does. `resting`: they have done so on several logs lately, and were not tried.
 */
export function matchConfigured(
  sources: readonly string[],
  lines: readonly string[],
): (Sighting | undefined)[] | 'too_slow' | 'resting' {
  if (sources.length === 0) return [];
  timeouts = timeouts.filter((time) => performance.now() - time < REST_MS);
  if (timeouts.length >= MAX_TIMEOUTS) return 'resting';
  const patterns = sources.map(compileLogPattern);
  // Only the timeout of the vm module can stop a running regular expression. No job's text is run as code.
  sandbox ??= createContext({});
  sandbox.task = () => lines.map((line) => sightingOf(patterns, line));
  try {
    return RUN_TASK.runInContext(sandbox, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    timeouts.push(performance.now());
    return 'too_slow';
  }
}
