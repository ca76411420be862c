import { defineProgram } from '../format.js';
import { numberIn } from '../rules.js';

interface State {
  steps?: number;
  step?: number;
  isRepeated?: boolean;
}

/** Only molecular dynamics prints a temperature. In a relaxation, `NSW` says little about the end. */
const MD_STEP = /^ {0,9}(\d{1,9}) T= {0,9}[\d.*]{1,12} E= /;

export const vasp = defineProgram<State>({
  name: 'vasp',
  recognises: MD_STEP,
  ownFiles: /^OSZICAR$/,
  inputs: (files) => ({
    steps: numberIn(files.sibling('INCAR')?.replace(/[#!].*/g, ''), /\bNSW[ \t]{0,40}=[ \t]{0,40}(\d{1,9})/i),
  }),
  rules: [[MD_STEP, (state, step) => ({ ...state, step, isRepeated: state.isRepeated || step < (state.step ?? 0) })]],
  position: ({ steps, step, isRepeated }) => (isRepeated ? undefined : { done: step, total: steps, covers: 'job' }),
});
