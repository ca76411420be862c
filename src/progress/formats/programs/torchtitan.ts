import { defineProgram } from '../format.js';

interface State {
  steps?: number;
  step?: number;
}

const STEP = /(?<!validate )\bstep: {1,9}(\d{1,12}) {2}loss: .{1,80}? memory: /;

export const torchtitan = defineProgram<State>({
  name: 'torchtitan',
  recognises: STEP,
  rules: [
    [/\btotal steps (\d{1,12}) \(warmup /, (_, steps) => ({ steps })],
    [STEP, (state, step) => ({ ...state, step })],
  ],
  position: ({ steps, step }) => ({ done: step, total: steps, covers: 'job' }),
});
