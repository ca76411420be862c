import { lstat, open, readlink, stat } from 'node:fs/promises';
import { expect, test, vi } from 'vitest';
import { watchedJob } from '../support/watched-job.js';

vi.mock('node:fs/promises', { spy: true });

async function operationsIn(action) {
  vi.clearAllMocks();
  await action();
  const counts = Object.entries({ lstat, stat, open, readlink }).map(([name, spy]) => [name, spy.mock.calls.length]);
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

const ENGINE = { ArrayTaskID: 1, Name: 'x.run', StdOut: 'ReturnnTrainingJob.abc/engine/%x.%A.%a.batch' };
const TRAINING = {
  'ReturnnTrainingJob.abc/info': 'PARAMETER: num_epochs: 2\n',
  'ReturnnTrainingJob.abc/work/learning_rates': "{\n1: EpochData(learningRate=1, error={\n'a': 1,\n}),\n}\n",
  'ReturnnTrainingJob.abc/engine/x.run.3.1': 'no progress here\n',
};

test.each([
  ['a progress file', {}, { 'slurm-3.progress': '0.5' }, { lstat: 1 }],
  ['a log', {}, { out: 'step 1/2\n' }, { lstat: 1 }],
  ['a training', ENGINE, TRAINING, { lstat: 1 }],
  ['a comment', { Comment: 'progress=0.5' }, {}, {}],
])('between probes, an unchanged job with %s costs no more than a stat', async (_, fields, files, operations) => {
  const { write, look } = watchedJob({ fields });
  for (const [name, content] of Object.entries(files)) write(name, content, 1);
  for (let round = 0; round < 16; round++) await look(10 + round);
  for (let round = 16; round < 25; round++) {
    expect(await operationsIn(async () => expect((await look(10 + round)).fraction).toBe(0.5))).toEqual(operations);
  }
});

test('a busy log without progress is read only by probes', async () => {
  const { append, look } = watchedJob();
  const operations = await operationsIn(async () => {
    for (let round = 0; round < 40; round++) {
      append('out', 'chatter\n', 10 + round);
      await look(10 + round);
    }
  });
  expect(operations.open).toBe(7);
});
