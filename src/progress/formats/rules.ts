/** A kind of line, and what it changes. The numbers are the pattern's groups; one that took no part is NaN. */
export type Rule<State> = readonly [
  pattern: RegExp,
  apply: (state: State, first: number, second: number, third: number, fourth: number) => State,
];

function toNumber(text: string | undefined): number {
  return text === undefined ? Number.NaN : Number(text.replace(/[,_]/g, ''));
}

/** Applies every rule that the line matches, in order. A line that matches none gives the same state back. */
export function applyRules<State>(rules: readonly Rule<State>[], state: State, line: string): State {
  let next = state;
  for (const [pattern, apply] of rules) {
    const match = pattern.exec(line);
    if (match) next = apply(next, toNumber(match[1]), toNumber(match[2]), toNumber(match[3]), toNumber(match[4]));
  }
  return next;
}

/** The first group of the first match, as a number. */
export function numberIn(text: string | undefined, pattern: RegExp): number | undefined {
  const value = toNumber(pattern.exec(text ?? '')?.[1]);
  return Number.isFinite(value) ? value : undefined;
}

/** Days and hours are NaN where a clock leaves them out. */
export function toSeconds(days: number, hours: number, minutes: number, seconds: number): number {
  return (((days || 0) * 24 + (hours || 0)) * 60 + minutes) * 60 + seconds;
}

/** Python's `timedelta` after `eta:`, as in `eta: 2 days, 13:50:02`, on a line where `lead` comes before it. */
export function etaRule<State extends { remainingSeconds?: number }>(lead: RegExp): Rule<State> {
  return [
    new RegExp(String.raw`${lead.source}eta: (?:(\d{1,5}) days?, )?(\d{1,2}):(\d\d):(\d\d)\b`),
    (state, ...clock) => ({ ...state, remainingSeconds: toSeconds(...clock) }),
  ];
}
