import { renameSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/cli/settings.js';
import { followLog } from '../../src/progress/logs/follow.js';
import { logPaths } from '../../src/progress/sources/log-paths.js';
import { job } from '../support/squeue-rows.js';
import { watchedJob } from '../support/watched-job.js';

const bar = (done, total, label = '', clock = '00:12') =>
  `\r${label}${String(Math.round((100 * done) / total)).padStart(3)}%|████▌     | ${done}/${total} [${clock}<00:14,  3.75it/s]`;
const inner = (text) => `\n${text}\u001b[A`;
const keras = (step) =>
  `\b\b\b\r\u001b[1m ${step}/100\u001b[0m \u001b[32m━━━━\u001b[0m\u001b[37m━━━\u001b[0m \u001b[1m3s\u001b[0m 9ms/step`;

function follow(text, patterns = [], previous = undefined, previousSize = 0) {
  return followLog(
    Buffer.from(text),
    { start: 0, previous, previousSize },
    { patterns, read: () => undefined, sibling: () => undefined, siblings: () => [] },
  );
}

function fractionIn(text, patterns) {
  const { main } = follow(text, patterns);
  return main && main.done / main.total;
}

test.each([
  ['tqdm', bar(44, 100) + bar(45, 100), 0.45],
  ['tqdm that shows 100% early', bar(996, 1000), 0.996],
  ['tqdm with scaled counts', '\r 45%|████▌     | 4.50M/10.0M [1:00:12<00:14, 375kB/s]', 0.45],
  ['tqdm without a bar', '\r 45% 45/100 [00:12<00:14,  3.75it/s]', 0.45],
  ['tqdm with a changing label', bar(1, 100, 'loss 0.9: ') + bar(45, 100, 'loss 0.3: '), 0.45],
  ['a bar over epochs', bar(3, 10, 'Epochs: ') + inner(bar(90, 100, '', '09:00')), 0.3],
  ['Hugging Face during evaluation', `${bar(500, 1000, '', '10:00')}\n{'loss': 1.0}\n${bar(9, 10)}`, 0.5],
  [
    'Hugging Face after start-up',
    `${bar(4, 4, 'Loading checkpoint shards: ')}\n${bar(0, 1000)}${bar(501, 1000)}`,
    0.501,
  ],
  ['a bar after one that was left half way', `${bar(3, 10)}\n${bar(100, 1000, '', '05:00')}`, 0.1],
  ['ranks a little out of order', bar(45, 100) + bar(44, 100), 0.45],
  ['Keras', 'Epoch 2/10\nEpoch 3/10\r\n', 0.2],
  ['Keras within an epoch', `Epoch 3/10\n${keras(44)}${keras(45)}`, 0.245],
  ['old Keras', 'Epoch 3/10\n\r 50/100 [=====>....] - ETA: 3s', 0.25],
  [
    'Megatron-LM',
    ' [2026-01-01 10:00:00] iteration      100/    1000 | consumed samples: 9 |\nEvaluating iter 9/10\n',
    0.1,
  ],
  ['step:', 'step:148/1480 val_loss:3.2 train_time:9ms\n', 0.1],
  ['Step', '\ufeffINFO Step 1,480/14,800, loss 2\r\n', 0.1],
  ['iter, with half a line after it', 'iter 148/1480\niter 149/14', 0.1],
  ['Snakemake', '3 of 10 steps (30%) done\n', 0.3],
])('%s', (_, text, fraction) => expect(fractionIn(text)).toBeCloseTo(fraction, 9));

test.each([
  ['Lightning', bar(45, 100, 'Epoch 3: ') + bar(2, 9, 'Validation DataLoader 0: ')],
  [
    'start-up bars',
    ['Loading checkpoint shards: ', 'Downloading: ', 'Map (num_proc=4): ', 'model.safetensors: ']
      .map((label) => bar(1, 4, label))
      .join('\n'),
  ],
  ['a bar without a total', '\r45it [00:12,  3.75it/s]'],
  ['an inner bar alone', inner(bar(45, 100))],
  ['a finished bar', `${bar(50, 100)}${bar(100, 100)}\nnow the real work\n`],
  ['a bar that restarts', `${bar(100, 100)}\n${bar(0, 100)}${bar(45, 100)}`],
  ['steps within an epoch', 'Epoch [2/10], Step [100/600], Loss: 0.2\n'],
  ['a date', 'step 12/25/2026\n'],
  [
    "an earlier attempt's bar",
    `${bar(45, 100)}slurmstepd: error: *** JOB 3 ON n1 CANCELLED AT 2026-01-01 DUE TO JOB REQUEUE ***\nhello\n`,
  ],
  ['one endless line', 'step 1/2 '.repeat(7000)],
])('%s is not progress', (_, text) => expect(fractionIn(text)).toBeUndefined());

describe('properties', () => {
  const piece = fc.oneof(
    fc.tuple(fc.nat(12), fc.constantFrom(10, 12)).map(([done, total]) => `${bar(done, total)}\n`),
    fc.nat(2000).map((step) => `step ${step}/1000 loss\n`),
    fc.string().map((text) => `${text}\n`),
  );

  test('reading a log in pieces gives what reading it at once does', () => {
    fc.assert(
      fc.property(fc.array(piece, { minLength: 1 }), fc.nat(), (pieces, position) => {
        const text = pieces.join('');
        const first = text.slice(0, position % text.length);
        expect(follow(text, [], follow(first), Buffer.byteLength(first)).main).toEqual(follow(text).main);
      }),
    );
  });

  test('any bytes give a fraction below 1 or none, and a small state without text', () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(piece.map(Buffer.from), fc.uint8Array()), { maxLength: 60 }), (pieces) => {
        const state = follow(Buffer.concat(pieces));
        if (state.main) expect(state.main.done / state.main.total).toBeLessThan(1);
        expect(JSON.stringify(state)).not.toMatch(/:"|.{1500}/);
      }),
    );
  });
});

describe('configured patterns', () => {
  test.each([
    ['frame (?<done>\\d+) out of (?<total>\\d+)', 'step 1/2\nframe 3 out of 12\nframe 4 out of 1'],
    ['(?P<percent>[\\d,]+) % erledigt', '25,0 % erledigt\r\n'],
  ])('%s', (pattern, text) => expect(fractionIn(text, [pattern])).toBe(0.25));

  test.each(['(unclosed', '(?<done>\\d+)'])('%s is refused', (pattern) => {
    expect(() => loadConfig({ 'progress.log-pattern': pattern }, {})).toThrow(
      /must be a valid regular expression with the groups/,
    );
  });

  test('one that backtracks without end is stopped, and the built-in formats still work', () => {
    const state = follow(`${'1'.repeat(80)}!\nstep 1/4\n`, ['^(?<percent>(\\d+)+)%']);
    expect(state).toMatchObject({ isTooSlow: true, main: { done: 1, total: 4 } });
  });
});

test.each([
  [
    'an array task up to 23.11',
    { ArrayJobID: 2, ArrayTaskID: 4, StdOut: '/w/slurm-3.out', StdErr: '/w/slurm-3.out' },
    ['/w/slurm-2_4.out'],
  ],
  ['an array task from 24.05', { ArrayJobID: 2, ArrayTaskID: 4, StdOut: '/w/slurm-%A_%a.out' }, ['/w/slurm-2_4.out']],
  ['a file that all tasks share', { ArrayJobID: 2, ArrayTaskID: 4, StdOut: '/w/all-%A.out' }, []],
  ['two files', { StdOut: '%x.out', StdErr: '/e/%j' }, ['/w/train.out', '/e/3']],
  ['no output', { StdOut: '/dev/null' }, []],
  ['a script from standard input', { Name: 'sbatch', StdOut: '%x.out' }, ['/w/sbatch.out', '/w/(null).out']],
])('the logs of %s', (_, fields, paths) => expect(logPaths(job(3, { WorkDir: '/w', ...fields }))).toEqual(paths));

describe('over time', () => {
  test('a bar that was seen to restart stays dropped', async () => {
    const { append, look } = watchedJob();
    append('out', bar(90, 100), 5);
    expect(await look(10)).toMatchObject({ fraction: 0.9, source: 'log' });
    for (const [time, done] of [
      [20, 10],
      [30, 50],
      [40, 95],
    ]) {
      append('out', bar(done, 100), time);
      expect((await look(time)).fraction).toBeUndefined();
    }
  });

  test('a bar that other output has pushed out of the tail still stands, and stalls', async () => {
    const { append, look } = watchedJob();
    append('out', bar(45, 100), 5);
    await look(10);
    append('out', '\nchatter'.repeat(20_000), 95);
    expect(await look(100)).toMatchObject({ fraction: 0.45, stalled: 95 });
  });

  test('rotation gives no false value and no false rate', async () => {
    const { append, write, look, directory } = watchedJob();
    for (let step = 1; step <= 5; step++) {
      append('out', `step ${step}/100\n`, 30 * step);
      await look(30 * step);
    }
    renameSync(join(directory, 'out'), join(directory, 'out.1'));
    write('out', '', 160);
    expect((await look(165)).fraction).toBe(0.05);
    append('out', 'step 6/100\n', 180);
    expect(await look(180)).toMatchObject({ fraction: 0.06, remaining: expect.closeTo(94 * 30, -1) });
  });

  test("what a requeued job appends to is not read as this attempt's", async () => {
    const { append, look } = watchedJob({ fields: { RestartCnt: 1 } });
    append('out', 'step 80/100\n', -500);
    expect((await look(10)).fraction).toBeUndefined();
    append('out', 'starting\n', 15);
    expect((await look(20)).fraction).toBeUndefined();
    append('out', 'step 1/100\n', 25);
    await look(30);
    expect((await look(40)).fraction).toBe(0.01);
  });

  test('the source can be switched off', async () => {
    const { append, look } = watchedJob({ flags: { 'progress.source.log': false } });
    append('out', bar(45, 100), 5);
    expect((await look(10)).fraction).toBeUndefined();
  });
});
