import { defineProgram } from '../format.js';

interface State {
  epochs?: number;
  done?: number;
}

const STEP = /\bTrain: (\d{1,6}) \[ {0,9}(\d{1,9})\/(\d{1,9}) \( {0,2}\d{1,3}%\)\]/;

/** Epochs and batches count from 0, and the percentage is that of the epoch. */
export const timm = defineProgram<State>({
  name: 'timm',
  recognises: STEP,
  rules: [
    [/\bScheduled epochs: (\d{1,6})/, (_, epochs) => ({ epochs })],
    [STEP, (state, epoch, batch, batches) => ({ ...state, done: epoch + Math.min((batch + 1) / (batches || 1), 1) })],
  ],
  position: ({ epochs, done }) => ({ done, total: epochs, covers: 'job' }),
});
