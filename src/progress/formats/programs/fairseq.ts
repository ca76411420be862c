import { defineProgram } from '../format.js';

interface State {
  /** 0 is no limit. */
  maxUpdate?: number;
  maxEpoch?: number;
  stopsEarly?: boolean;
  updates?: number;
  epochs?: number;
}

/** From a million on, the count is written as `1e+06`. */
const UPDATES = /(?:"(?:train_)?num_updates": "|, num_updates=|\| num_updates )(\d[\d.]{0,14}(?:e\+\d\d)?)[", ]/;

/** The json and simple log formats. Training ends at whichever of its two limits comes first. */
export const fairseq = defineProgram<State>({
  name: 'fairseq',
  recognises: UPDATES,
  rules: [
    [/\bmax_update(?:': |=)(\d[\d.]{0,14}(?:e\+\d\d)?)/, (state, maxUpdate) => ({ ...state, maxUpdate })],
    [/\bmax_epoch(?:': |=)(\d{1,9})/, (state, maxEpoch) => ({ ...state, maxEpoch })],
    [/\bpatience(?:': |=)[1-9]/, (state) => ({ ...state, stopsEarly: true })],
    [UPDATES, (state, updates) => ({ ...state, updates })],
    [/\{"epoch": \d{1,9}, "update": ([\d.]{1,16}),/, (state, epochs) => ({ ...state, epochs })],
    [
      /\bepoch (\d{3,9}): {1,9}(\d{1,9}) \/ ([1-9]\d{0,8}) /,
      (state, epoch, batch, batches) => ({ ...state, epochs: epoch - 1 + batch / batches }),
    ],
    [/\bend of epoch (\d{1,9}) /, (state, epochs) => ({ ...state, epochs })],
  ],
  position({ maxUpdate, maxEpoch, stopsEarly, updates, epochs }) {
    const byUpdates = maxUpdate && updates ? updates / maxUpdate : 0;
    const isByEpochs = maxEpoch && epochs !== undefined && epochs / maxEpoch > byUpdates;
    const [done, total] = isByEpochs ? [epochs, maxEpoch] : [updates, maxUpdate || undefined];
    return { done, total, covers: 'job', isCeiling: stopsEarly };
  },
});
