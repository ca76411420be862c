import { defineProgram } from '../format.js';
import { etaRule } from '../rules.js';

interface State {
  iterations?: number;
  done?: number;
  remainingSeconds?: number;
}

const ITERATION = /\beta: (?:\d{1,5} days?, )?[\d:]{7,8} {2}iter: (\d{1,12}) /;

/** Iterations count from 0. The config file is printed before the merged config, so the last `MAX_ITER` holds. */
export const detectron2 = defineProgram<State>({
  name: 'detectron2',
  recognises: ITERATION,
  rules: [
    [
      /^ {0,12}(?:MAX_ITER: |(?:train\.)?max_iter(?: ?= ?|: ))(\d[\d_]{0,14})\b/,
      (state, iterations) => ({ ...state, iterations }),
    ],
    [ITERATION, (state, iteration) => ({ ...state, done: iteration + 1 })],
    etaRule(/\b(?=eta: [^i]{7,24} {2}iter: )/),
  ],
  position: ({ iterations, done, remainingSeconds }) => ({
    // Its forerunner maskrcnn-benchmark counts from 1.
    done: done !== undefined && done - 1 === iterations ? iterations : done,
    total: iterations,
    covers: 'job',
    remainingSeconds,
  }),
});
