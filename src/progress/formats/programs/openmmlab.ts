import { defineProgram, type Position } from '../format.js';
import { etaRule, type Rule } from '../rules.js';

interface State {
  epochs?: number;
  /** Epochs with the share of the current one, or iterations where training goes by those. */
  done?: number;
  iterations?: number;
  remainingSeconds?: number;
}

/** MMCV and MMEngine print the same counters, with another word after `Epoch` and `Iter`. Epochs count from 1. */
function rulesFor(suffix: string): Rule<State>[] {
  const count = String.raw`\[ {0,9}(\d{1,12})/(\d{1,12})\]`;
  return [
    [/\b(?:max|total)_epochs ?= ?(\d{1,6})\b/, (state, epochs) => ({ ...state, epochs })],
    [
      new RegExp(String.raw`\bEpoch${suffix} {1,6}\[ {0,5}(\d{1,6})(?:/(\d{1,6}))?\]${count}`),
      (state, epoch, epochs, batch, batches) => ({
        epochs: epochs || state.epochs,
        done: epoch - 1 + Math.min(batch / (batches || 1), 1),
      }),
    ],
    [new RegExp(String.raw`\bIter${suffix} {1,6}${count}`), (_, done, iterations) => ({ done, iterations })],
    etaRule(new RegExp(String.raw`\b(?:Epoch|Iter)${suffix} {1,6}\[.{1,300}?`)),
  ];
}

function position({ epochs, done, iterations, remainingSeconds }: State): Position {
  return { done, total: iterations ?? epochs, covers: 'job', remainingSeconds };
}

/** MMDetection 2 and the other projects on MMCV's runner. */
export const mmdetection = defineProgram<State>({
  name: 'mmdetection',
  recognises:
    /\bworkflow: \[\('train', |\b(?:Epoch \[\d{1,6}\]|Iter )\[\d{1,12}\/\d{1,12}\]\s{1,9}lr\w{0,30}: [^,]{1,80}, /,
  rules: [...rulesFor(''), [/\bworkflow: .{1,100}, max: (\d{1,6}) epochs/, (_, epochs) => ({ epochs })]],
  position,
});

export const mmengine = defineProgram<State>({
  name: 'mmengine',
  recognises: /\b(?:Epoch|Iter)\(train\) {1,6}\[/,
  rules: rulesFor(String.raw`\(train\)`),
  position,
});
