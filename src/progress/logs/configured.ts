import { createContext, Script } from 'node:vm';
import { codeOf } from '../../util/errors.js';
import { parseFraction } from '../fraction.js';
import { RANK, type Sighting } from './formats.js';

/** Processor time for all of the admin's patterns over one log's new lines. */
const TIME_LIMIT_MS = 100;
/** When many logs have used up their time lately, each gets this little. That still covers a sound log's newest lines. */
const SHORT_LIMIT_MS = 5;
const MANY_OVERRUNS = 4;
const LATELY_MS = 60_000;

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
let overruns: number[] = [];

/** Runs a task that can be resumed, and says whether it finished. Time spent waiting for a processor does not count. */
function runWithin(limitMs: number, task: () => void): boolean {
  // Only the timeout of the vm module can stop a running regular expression. No job's text is run as code.
  sandbox ??= createContext({});
  sandbox.task = task;
  const before = process.cpuUsage();
  for (let left = limitMs; left >= 1; ) {
    try {
      RUN_TASK.runInContext(sandbox, { timeout: Math.ceil(left) });
      return true;
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    }
    const { user, system } = process.cpuUsage(before);
    left = limitMs - (user + system) / 1000;
  }
  return false;
}

/**
 * One sighting or none per line. The newest lines are tried first, and older ones as far as the time goes.
 * `too_slow`: it ran out before any sighting, as with a pattern that backtracks without end.
 */
export function matchConfigured(
  sources: readonly string[],
  lines: readonly string[],
): (Sighting | undefined)[] | 'too_slow' {
  if (sources.length === 0 || lines.length === 0) return [];
  const patterns = sources.map(compileLogPattern);
  const sightings: (Sighting | undefined)[] = lines.map(() => undefined);
  let next = lines.length - 1;
  overruns = overruns.filter((time) => performance.now() - time < LATELY_MS).slice(-MANY_OVERRUNS);
  const isDone = runWithin(overruns.length < MANY_OVERRUNS ? TIME_LIMIT_MS : SHORT_LIMIT_MS, () => {
    for (; next >= 0; next--) sightings[next] = sightingOf(patterns, lines[next] ?? '');
  });
  if (isDone || next < 0) return sightings;
  overruns.push(performance.now());
  return sightings.some((sighting) => sighting !== undefined) ? sightings : 'too_slow';
}
