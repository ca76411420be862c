import { defineProgram } from '../format.js';
import { toSeconds } from '../rules.js';

interface State {
  runs?: number;
  hasEstimate?: boolean;
  percent?: number;
  remainingSeconds?: number;
}

const HEADER = /^#"Progress \(%\)"/;

/** `StateDataReporter` with `progress=True`. That column is always the first, and the remaining time the last. */
export const openmm = defineProgram<State>({
  name: 'openmm',
  recognises: HEADER,
  ownFiles: /\.(?:log|csv|txt|out)$/,
  rules: [
    [HEADER, ({ runs = 0 }) => ({ runs: runs + 1 })],
    [/^#"Progress .{0,600}"Time Remaining"/, (state) => ({ ...state, hasEstimate: true })],
    [/^(\d{1,6}\.\d)%(?:[,;\s]|$)/, (state, percent) => ({ ...state, percent, remainingSeconds: undefined })],
    [
      /^\d{1,6}\.\d%.{0,600}[,;\s](?:(?:(\d{1,5}):)?(\d{1,2}):)?(\d{1,2}):(\d\d)\s{0,9}$/,
      (state, days, hours, minutes, seconds) =>
        state.hasEstimate ? { ...state, remainingSeconds: toSeconds(days, hours, minutes, seconds) } : state,
    ],
  ],
  position: ({ runs, percent, remainingSeconds }) =>
    runs === 1 ? { done: percent, total: 100, covers: 'unsure', remainingSeconds } : undefined,
});
