import { expect, test } from 'vitest';
import { watchedJob } from '../support/watched-job.js';

const fields = { StdOut: '%x-%j.out', StdErr: '%x-%j.out' };

test('a job that is renamed keeps its log', async () => {
  const { write, look } = watchedJob({ fields: { StdOut: '%x.out', StdErr: '%x.out' } });
  write('train.out', 'step 1/4\n', 5);
  await look(10);
  write('train.out', 'step 1/4\nstep 2/4\n', 15);
  expect((await look(20, { Name: 'other' })).fraction).toBe(0.5);
});

test.each([
  [['old-3.out', 'old-13.out'], 0.25],
  [['old-3.out', 'older-3.out'], undefined],
])('a job that was renamed before it was seen, with the files %j, is at %s', async (names, fraction) => {
  const { write, look } = watchedJob({ fields });
  for (const name of names) write(name, 'step 1/4\n', 5);
  expect((await look(10)).fraction).toBe(fraction);
});
