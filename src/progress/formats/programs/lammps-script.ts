/** The `run` commands of an input script, taken together. */
export interface Plan {
  /** The steps of each run that has any. */
  readonly runs: readonly number[];
  /** Nothing between the first run and the last moves the step counter. */
  readonly isContiguous: boolean;
}

const MOVES_COUNTER = new Set(['reset_timestep', 'minimize', 'read_restart', 'clear']);
const OTHER_RUNS = new Set(['jump', 'rerun', 'temper', 'neb', 'prd', 'tad', 'hyper']);
const REFERENCE = /\$\{(\w{1,64})\}|\$(\w)|\bv_(\w{1,64})/g;

type Variables = Map<string, number | undefined>;

/** Numbers and known variables, multiplied or divided. Any other formula is unknown. */
function evaluate(formula: string, variables: Variables): number | undefined {
  const [first, ...rest] = formula
    .replace(/^\$\((.{1,200})\)$/, '$1')
    .replace(REFERENCE, (_, braced, letter, named) => String(variables.get(braced ?? letter ?? named)))
    .replace(/["']/g, '')
    .split(/([*/])/);
  let value = Number(first || Number.NaN);
  for (let at = 0; at < rest.length; at += 2) {
    const operand = Number(rest[at + 1] || Number.NaN);
    value = rest[at] === '*' ? value * operand : value / operand;
  }
  return Number.isFinite(value) ? value : undefined;
}

/** Undefined where the script alone does not tell its steps, as with loops, conditions or `upto`. */
export function planOf(script: string): Plan | undefined {
  const variables: Variables = new Map();
  const runs: number[] = [];
  let [hasMoved, isContiguous] = [false, true];
  for (const line of script.split('\n')) {
    const [command = '', ...words] = (line.split('#', 1)[0] ?? '').trim().split(/\s+/);
    if (OTHER_RUNS.has(command)) return undefined;
    if (command !== 'run' && command !== 'print' && words.some((word) => /^["']run$/.test(word))) return undefined;
    if (MOVES_COUNTER.has(command)) hasMoved = runs.length > 0;
    if (command === 'variable') {
      const [name = '', style, ...formula] = words;
      const isNumber = style === 'equal' || style === 'string' || (style === 'index' && formula.length === 1);
      variables.set(name, isNumber ? evaluate(formula.join(''), variables) : undefined);
    }
    if (command !== 'run') continue;
    const steps = evaluate(words[0] ?? '', variables);
    if (steps === undefined || words.includes('upto')) return undefined;
    if (steps < 1) continue;
    runs.push(Math.round(steps));
    isContiguous &&= !hasMoved;
  }
  return { runs, isContiguous };
}
