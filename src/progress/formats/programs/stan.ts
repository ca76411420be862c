import { defineProgram, sum } from './program.js';

interface State {
  /** How many there are, and how many run at once, as CmdStanR announces. */
  chains?: number;
  atOnce?: number;
  /** By chain. */
  iterations?: readonly number[];
  total?: number;
  isRepeated?: boolean;
}

const MOST_CHAINS = 256;
const ITERATION = /^(?:Chain \[?(\d{1,3})\]?[:,]? )?Iteration: {1,9}(\d{1,9}) \/ (\d{1,9}) \[ {0,2}\d{1,3}%\]/;

function atIteration(state: State, chain: number, iteration: number): State {
  if (chain < 1 || chain > MOST_CHAINS) return state;
  const before = state.iterations ?? [];
  const length = Math.max(before.length, chain);
  const iterations = Array.from({ length }, (_, at) => (at === chain - 1 ? iteration : (before[at] ?? 0)));
  return { ...state, iterations, isRepeated: state.isRepeated || iteration < (before[chain - 1] ?? 0) };
}

/** RStan, CmdStanR and CmdStan. A fit ends with its slowest chain. */
export const stan = defineProgram<State>({
  name: 'stan',
  recognises:
    /^SAMPLING FOR MODEL '|^Running MCMC with \d|Iteration: {1,9}\d{1,9} \/ \d{1,9} \[ {0,2}\d{1,3}%\] {1,2}\(/,
  rules: [
    [
      /^Running MCMC with (\d{1,3}) (?:parallel )?chains?(?:, at most (\d{1,3}))?/,
      (state, chains, atOnce) => ({ ...state, chains, atOnce: atOnce || chains }),
    ],
    [/^Running MCMC with (\d{1,3}) sequential/, (state, chains) => ({ ...state, chains, atOnce: 1 })],
    [/^Running MCMC with /, (state) => ({ ...state, isRepeated: state.total !== undefined })],
    [
      /^SAMPLING FOR MODEL .{1,300} NOW \(CHAIN (\d{1,3})\)/,
      // RStan names a chain only as it starts. One that starts after another has ended may not be the last.
      (state, chain) => ({
        ...atIteration(state, chain, 0),
        isRepeated: state.isRepeated || state.iterations?.includes(state.total ?? -1),
      }),
    ],
    [
      ITERATION,
      (state, chain, iteration, total) => {
        const isAlone = Number.isNaN(chain);
        return { ...atIteration(state, isAlone ? 1 : chain, iteration), total, ...(isAlone && { chains: 1 }) };
      },
    ],
  ],
  position({ chains, atOnce, iterations = [], total, isRepeated }) {
    if (isRepeated || total === undefined || (chains === undefined && iterations.length < 2)) return undefined;
    if (chains && atOnce && atOnce < chains) return { done: sum(iterations), total: total * chains, covers: 'unsure' };
    return { done: iterations.length < (chains ?? 0) ? 0 : Math.min(...iterations), total, covers: 'unsure' };
  },
});
