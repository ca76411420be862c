import { defineProgram } from '../format.js';

interface State {
  total?: number;
  done?: number;
}

const TICK = /^tick \d{1,9} {1,9}kimg ([\d.]{1,14}) /;

/** StyleGAN and EDM count thousands of images. People often stop them once the pictures are good enough. */
export const stylegan = defineProgram<State>({
  name: 'stylegan',
  recognises: TICK,
  rules: [
    [/^Training for (\d{1,12}) kimg/, (_, total) => ({ total })],
    [TICK, (state, done) => ({ ...state, done })],
  ],
  position: ({ total, done }) => ({ done, total, covers: 'job' }),
});
