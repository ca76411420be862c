import { defineProgram } from '../format.js';
import { numberIn } from '../rules.js';

interface State {
  batches?: number;
  /** With a trigger, `batches` is only the least that is run. */
  hasTrigger?: boolean;
  /** Depletion and searches run one simulation after another. */
  runs?: number;
  done?: number;
}

const START = /^ ?={5,40}> {1,9}(?:K EIGENVALUE|FIXED SOURCE TRANSPORT) SIMULATION/;

export const openmc = defineProgram<State>({
  name: 'openmc',
  recognises: /The OpenMC Monte Carlo Code|^ ?Simulating batch \d|^ {0,3}Bat\.\/Gen\. /,
  inputs(files) {
    // OpenMC prefers the single file.
    const settings = (files.sibling('model.xml') ?? files.sibling('settings.xml'))?.replace(
      /<!--[\s\S]*?(?:-->|$)/g,
      '',
    );
    return {
      batches: numberIn(settings, /(?:<batches>\s{0,40}|\sbatches=")(\d{1,9})/),
      hasTrigger: /<active>\s{0,40}true/i.test(settings ?? ''),
    };
  },
  rules: [
    [START, (state) => ({ ...state, runs: (state.runs ?? 0) + 1, done: undefined })],
    // This comes as a batch starts, and a row of the eigenvalue table as it ends.
    [/^ ?Simulating batch (\d{1,9})/, (state, batch) => ({ ...state, done: batch - 1 })],
    [/^ {0,9}(\d{1,9})\/\d{1,5} {2,6}\d\.\d{5}\b/, (state, done) => ({ ...state, done })],
    [/^ ?={5,40}> {1,9}TIMING STATISTICS/, (state) => ({ ...state, done: state.done && state.batches })],
  ],
  position: ({ batches, hasTrigger, runs = 1, done }) =>
    runs > 1 || hasTrigger ? undefined : { done, total: batches, covers: 'unsure' },
});
