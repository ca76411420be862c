export interface Figure {
  readonly measure: string;
  readonly measured: string;
  readonly target?: string;
  readonly isMet?: boolean;
}

export function atMost(measure: string, value: number, limit: number, unit: string, detail = ''): Figure {
  return { measure, target: `at most ${limit}${unit}`, measured: shown(value, unit, detail), isMet: value <= limit };
}

export function atLeast(measure: string, value: number, limit: number, unit: string, detail = ''): Figure {
  return { measure, target: `at least ${limit}${unit}`, measured: shown(value, unit, detail), isMet: value >= limit };
}

export function short(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString('en');
}

function shown(value: number, unit: string, detail: string): string {
  return `${short(value)}${unit}${detail && ` (${detail})`}`;
}

export async function milliseconds(action: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The median milliseconds of each. They take turns, so that a busy moment hits them alike. */
export async function inTurns(times: number, ...actions: (() => Promise<unknown>)[]): Promise<number[]> {
  const taken: number[][] = actions.map(() => []);
  for (let turn = 0; turn < times; turn++) {
    for (const [index, action] of actions.entries()) taken[index]?.push(await milliseconds(action));
  }
  return taken.map(median);
}
