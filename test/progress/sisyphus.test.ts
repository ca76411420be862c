import { cpSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseInfo, parsePercentDone, parseSubmitLog } from '../../src/progress/sisyphus/records.js';
import { parseEpochsInLog, parseFinishedEpochs, parseReturnnConfig } from '../../src/progress/sisyphus/returnn.js';
import { scratch } from '../support/scratch.js';
import { START } from '../support/squeue-rows.js';
import { watchedJob } from '../support/watched-job.js';

const TRAINING = 'work/i6_core/returnn/training/ReturnnTrainingJob.cyJSIKQXynmx';
const NAME = 'i6_core.returnn.training.ReturnnTrainingJob.cyJSIKQXynmx.run';
const OTHER = 'work/recipe/TranscribeJob.abcdefghijkl';

/** The sample: second attempt, submitted at 20%, with epoch 4 of 10 written after 600 s. */
function sample(fields = {}, path = TRAINING) {
  const [directory, elsewhere] = [scratch(), scratch()];
  cpSync(new URL('../fixtures/sisyphus/work', import.meta.url), elsewhere, { recursive: true });
  symlinkSync(elsewhere, join(directory, 'work'));
  utimesSync(join(directory, TRAINING, 'work/learning_rates'), START + 600, START + 600);
  const StdOut = `${directory}/${path}/engine/%x.%A.%a.batch`;
  const watched = watchedJob({ directory, fields: { ArrayTaskID: 1, Name: NAME, StdOut, StdErr: StdOut, ...fields } });
  return { ...watched, put: (name, content, time = 0) => watched.write(`${path}/${name}`, content, time) };
}

const LABELS = { class: 'ReturnnTrainingJob', task: 'run', alias: 'asr/baseline/train', attempt: 2 };

describe('RETURNN training', () => {
  test('has its fraction, labels and an ETA at first sight', async () => {
    const seen = await sample().look(600);
    expect(seen).toMatchObject({ fraction: 0.4, source: 'sisyphus', resumable: true, sisyphus: LABELS });
    expect(seen.remaining).toBeCloseTo(1800, -1);
  });

  test('a shortened job name makes no difference', async () => {
    expect(await sample({ Name: 'Ret.cyJS.run' }).look(600)).toMatchObject({ fraction: 0.4, sisyphus: LABELS });
  });

  test('its labels hold when a progress file wins', async () => {
    const { write, look } = sample();
    write('slurm-3.progress', '0.9', 5);
    expect(await look(600)).toMatchObject({ fraction: 0.9, source: 'file', resumable: true, sisyphus: LABELS });
  });

  test('the log refines it within the epoch, but not during evaluation', async () => {
    const { put, look } = sample();
    put(
      `engine/${NAME}.3.1`,
      'ep 5 train, step 12, ce 1.2, complete 50.00%\nep 5 dev eval, step 1, complete 90.00%\n',
      750,
    );
    expect(await look(750)).toMatchObject({ fraction: 0.45, remaining: expect.closeTo(1650, -1) });
  });

  test('epochs from before this attempt give no rate', async () => {
    const { directory, look } = sample();
    utimesSync(join(directory, TRAINING, 'work/learning_rates'), START - 900, START - 900);
    expect(await look(10)).toMatchObject({ fraction: 0.4, remaining: undefined, stalled: 10 });
  });

  test('the fraction at submission is no baseline after Slurm requeued the job', async () => {
    expect(await sample({ RestartCnt: 1 }).look(600)).toMatchObject({ fraction: 0.4, remaining: undefined });
  });

  test('info beats the config, which names the file', async () => {
    const { directory, put, look } = sample();
    put('info', 'PARAMETER: num_epochs: 20\r\n');
    put('output/returnn.config', "learning_rate_file = 'newbob.data'\nnum_epochs = 10\n");
    put(
      'work/newbob.data',
      readFileSync(join(directory, TRAINING, 'work/learning_rates'), 'utf8').replace('error={}', "error={'a': inf}"),
      9,
    );
    expect((await look(600)).fraction).toBe(0.25);
  });

  test('the first epoch has no fraction', async () => {
    const { directory, look } = sample();
    rmSync(join(directory, TRAINING, 'work/learning_rates'));
    const seen = await look(600);
    expect([seen.fraction, seen.resumable]).toEqual([undefined, true]);
  });

  test('its other tasks are not training', async () => {
    const seen = await sample({ Name: NAME.replace(/run$/, 'plot') }).look(600);
    expect([seen.fraction, seen.resumable, seen.sisyphus.task]).toEqual([undefined, false, 'plot']);
  });
});

describe('other jobs', () => {
  const submitted = (ids) => `([${ids}], {'engine_info': [([${ids}], '3')], 'completed_fraction': None})\n`;

  test.each([
    ['work/progress.json', '{"done": 25, "total": 100, "ok": 3}'],
    [
      'output/run_dir/metrics.train.jsonl',
      '{"percent_done": 1}\n{"loss": NaN, "percent_done": 25.0}\n{"percent_done": 2',
    ],
    ['engine/completed_fraction.3', '{"completed_fraction": 0.25}\n'],
  ])('%s', async (name, content) => {
    const { put, look } = sample({}, OTHER);
    put('submit_log.run', submitted('1'));
    put(name, content, 100);
    expect(await look(100)).toMatchObject({
      fraction: 0.25,
      source: 'sisyphus',
      resumable: false,
      remaining: expect.closeTo(300, -1),
    });
  });

  test("the helper's job-wide fraction does not describe one of several tasks", async () => {
    const { put, look } = sample({}, OTHER);
    put('submit_log.run', submitted('1, 2'));
    put('engine/completed_fraction.3', '0.25', 100);
    expect((await look(100)).fraction).toBeUndefined();
  });
});

describe('parsers', () => {
  test('only the key itself counts in the config, however far down', () => {
    const text = `newbob_multi_num_epochs = 5\n${'# filler\n'.repeat(2900)}    num_epochs = 3\nnum_epochs = 500  # all\n`;
    expect(parseReturnnConfig(Buffer.from(text)).epochs).toBe(500);
  });

  test('the older log format', () => {
    expect(parseEpochsInLog(Buffer.from('train epoch 3, step 12, cost 1, complete 12.50%\n'))).toBe(2.125);
  });

  test('the finished epochs are found whatever the scores are', () => {
    const score = fc.constantFrom("float('nan')", 'np.float64(2.5)', 'inf', "'cuda [0] }) {'", '1e-05');
    fc.assert(
      fc.property(fc.array(score), fc.nat(5), (scores, future) => {
        const errors = [...scores.map((value) => `\n'a': ${value},\n`), ...Array(future).fill('')];
        const text = errors
          .map((error, index) => `${index + 1}: EpochData(learningRate=1e-05, error={${error}}),\n`)
          .join('');
        expect(parseFinishedEpochs(Buffer.from(`{\n${text}}\n`))).toBe(scores.length);
      }),
    );
  });

  test('no bytes make one throw', () => {
    const parsers = [
      parseInfo,
      parsePercentDone,
      parseEpochsInLog,
      parseFinishedEpochs,
      parseReturnnConfig,
      (bytes) => parseSubmitLog(bytes, 1, 1),
    ];
    const piece = fc.oneof(
      fc.string(),
      fc.constantFrom('([1], ', "'completed_fraction': ", '{"percent_done":', 'ALIAS: ', '\n', "], '1')"),
    );
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        for (const parse of parsers) expect(() => parse(Buffer.from(pieces.join('')))).not.toThrow();
      }),
    );
  });
});
