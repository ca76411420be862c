import { defineProgram } from '../format.js';

interface State {
  done?: number;
  total?: number;
}

const STEPS = /(?<![\d.])(\d{1,15}) of (\d{1,15}) steps \([\d.]{1,6}%\) done/;

/** Its steps differ in length, and checkpoints add more of them. */
export const snakemake = defineProgram<State>({
  name: 'snakemake',
  recognises: new RegExp(`^Building DAG of jobs|${STEPS.source}`),
  rules: [[STEPS, (_, done, total) => ({ done, total })]],
  position: ({ done, total }) => ({ done, total, covers: 'unsure' }),
});
