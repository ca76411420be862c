import { defineProgram } from '../format.js';

interface State {
  iteration?: number;
  iterations?: number;
  milliseconds?: number;
}

const ITERATION = /\biteration {1,12}(\d{1,15})\/ {0,12}(\d{1,15}) \| consumed samples/;

/** Megatron-LM, and its descendants such as GPT-NeoX. */
export const megatron = defineProgram<State>({
  name: 'megatron',
  recognises: ITERATION,
  rules: [
    [ITERATION, (_, iteration, iterations) => ({ iteration, iterations })],
    [/\| elapsed time per iteration \(ms\): ([\d.]{1,12})/, (state, milliseconds) => ({ ...state, milliseconds })],
  ],
  position: ({ iteration = Number.NaN, iterations = 0, milliseconds }) => ({
    done: iteration,
    total: iterations,
    covers: 'job',
    remainingSeconds: milliseconds && ((iterations - iteration) * milliseconds) / 1000,
  }),
});
