import { defineProgram } from '../format.js';

interface State {
  steps?: number;
  done?: number;
}

/** NeMo 2 prints the index of this step and that of the last. */
const ITERATION = /\bTraining epoch \d{1,6}, iteration (\d{1,12})\/(\d{1,12}) \|/;
/** NeMo 1 adds the index of the step to Lightning's bar, rounded as in `1.2e+4`. */
const BAR = /\breduced_train_loss=[^,]{1,12}, global_step=([\d.]{1,12}(?:e\+\d{1,2})?),/;

export const nemo = defineProgram<State>({
  name: 'nemo',
  recognises: new RegExp(`${ITERATION.source}|${BAR.source}`),
  rules: [
    [/^ {0,12}max_steps: (\d{1,12})\s{0,9}$/, (state, steps) => ({ ...state, steps: state.steps ?? steps })],
    [ITERATION, (_, index, last) => ({ done: index + 1, steps: last + 1 })],
    [BAR, (state, index) => ({ ...state, done: Math.min(index + 1, state.steps ?? Infinity) })],
  ],
  position: ({ steps, done }) => ({ done, total: steps, covers: 'job' }),
});
