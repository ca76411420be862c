import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Shapes, shapeKey } from '../../src/collectors/progress/shapes.js';
import { elapsedOverFraction, type Method, production, replayRun, tqdm } from './eta-methods.js';
import { coverage, mean, meanError, SCENARIOS } from './eta-score.js';
import { decode, parseTrace, type Trace } from './eta-trace.js';

const USAGE = 'usage: npm run bench:eta -- DIR\n       npm run -s bench:eta -- --replay FILE.csv';
const METHODS: Readonly<Record<string, Method>> = {
  estimator: production,
  'elapsed/fraction': elapsedOverFraction,
  tqdm,
};

function read(path: string): Trace {
  return parseTrace(decode(readFileSync(path)), path);
}

function replay(path: string): string[] {
  const trace = read(path);
  const estimates = production(trace);
  return trace.map(({ seconds }, index) => `${seconds},${estimates[index]?.toFixed(3) ?? ''}`);
}

/** Per run: the range's coverage on a first run, then error and coverage when each file is the next run of its name. */
function inTurn(runs: readonly { name: string; trace: Trace }[]): Record<string, number[]> {
  const shapes = new Shapes();
  const later = runs.map(({ name, trace }) => {
    const key = shapeKey({ uid: 0, name });
    const { remaining, ranges, shape } = replayRun(trace, shapes.get(key));
    shapes.learn(key, shape);
    return { error: meanError(trace, () => remaining), covered: coverage(trace, ranges) };
  });
  return {
    'range covers': runs.map(({ trace }) => coverage(trace, replayRun(trace).ranges)),
    'run after run': later.map(({ error }) => error),
    'its range covers': later.map(({ covered }) => covered),
  };
}

function compare(directory: string): string[] {
  const names = readdirSync(directory)
    .filter((name) => /\.csv$/i.test(name))
    .sort();
  if (names.length === 0) throw new Error(`${directory}: no .csv files`);

  const runs = names.map((name) => ({ name, trace: read(join(directory, name)) }));
  const unfinished = runs.find(({ trace }) => (trace.at(-1)?.fraction ?? 0) < 0.99);
  if (unfinished) throw new Error(`${unfinished.name}: the run does not reach its end, so it cannot be scored`);

  const width = Math.max(12, ...names.map((name) => name.length + 2));
  const line = (label: string, cells: string[]): string =>
    label.padEnd(width) + cells.map((cell) => cell.padStart(18)).join('');
  return Object.entries(SCENARIOS).flatMap(([scenario, reshape]) => {
    const reshaped = runs.map(({ name, trace }) => ({ name, trace: reshape(trace) }));
    const further = inTurn(reshaped);
    const columns = Object.values(METHODS)
      .map((method) => reshaped.map(({ trace }) => meanError(trace, method)))
      .concat(Object.values(further));
    const cells = (pick: (errors: number[]) => number | undefined): string[] => columns.map(pick).map(percent);
    return [
      line(scenario, [...Object.keys(METHODS), ...Object.keys(further)]),
      ...names.map((name, index) =>
        line(
          `  ${name}`,
          cells((errors) => errors[index]),
        ),
      ),
      line(
        '  mean',
        cells((errors) => mean(errors.filter(Number.isFinite))),
      ),
      '',
    ];
  });
}

/** A very short run can have no row to score. */
function percent(error: number | undefined): string {
  return error !== undefined && Number.isFinite(error) ? `${(100 * error).toFixed(1)}%` : '-';
}

function run([first, second, ...extra]: string[]): string[] {
  // npm runs scripts in the package's root, not where the command was typed.
  const typed = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);
  if (first === '--replay' && second && extra.length === 0) return replay(typed(second));
  if (first && !first.startsWith('-') && !second) return compare(typed(first));
  throw new Error(USAGE);
}

try {
  console.log(run(process.argv.slice(2)).join('\n'));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
