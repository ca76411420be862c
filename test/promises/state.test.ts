// What the release stored in --state.dir opens whole.
import { cpSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fast, parseSamples, startExporter } from '../support/exporter.js';
import { now } from '../support/faults.js';
import { finished } from '../support/sacct-rows.mjs';
import { put, scratch } from '../support/scratch.js';
import { row, START } from '../support/squeue-rows.js';
import { standIn } from '../support/stand-in.js';
import { FIXTURES, IS_RECORDING, main, released } from './release.js';

const STATE = join(FIXTURES, 'state');
const RECORDED_AT = START + 3600;
const LAST_ADVANCE = 50;
const LAST_POLL = 53;
const ESTIMATES = /^slurm_job_(estimated_remaining|progress_stalled|progress_interval)_seconds$/;
const RUNNING = ['1', '2', '3_7', '4'];

/** Jobs that make 1% a minute, each with another source or kind of id. */
function running(WorkDir, minute) {
  const shared = { WorkDir, TimeUsed: `${minute}:00`, TimeLimit: '2:00:00' };
  const Comment = `progress=${Math.min(minute, LAST_ADVANCE)}%`;
  return [
    row(1, shared),
    row(2, { ...shared, StdOut: join(WorkDir, 'train.log') }),
    row(5, { ...shared, Comment, JobArrayID: '3_7', ArrayJobID: 3, ArrayTaskID: 7 }),
    row(4, { ...shared, Comment, RestartCnt: 2 }),
  ];
}

function writeProgress(WorkDir, percent) {
  put(join(WorkDir, 'slurm-1.progress'), `${percent}/100\n`);
  put(join(WorkDir, 'train.log'), ` ${percent}%|#####     | ${percent}/100 [${percent}:00<50:00, 60.00s/it]\n`);
}

/** Only squeue says that it is resumable, so after its end only the state does. */
const RESUMABLE = row(10, { Comment: 'resumable' });
const STILL_LISTED = [
  finished(10, RECORDED_AT, { State: 'TIMEOUT', Submit: RESUMABLE.SubmitTime, Start: RESUMABLE.StartTime }),
  finished(11, RECORDED_AT),
];
const PURGED = [finished(12, RECORDED_AT), finished(13, RECORDED_AT, { State: 'FAILED', Account: 'other' })];

/** The daemon's clock is set to `time`, so that the state is no older whenever the test runs. */
function startAt(time, directory, slurm) {
  const preload = put(
    join(scratch(), 'clock.cjs'),
    `const real = Date.now; Date.now = () => real() + ${1000 * (time - now())};`,
  );
  const env = { ...slurm.env, NODE_OPTIONS: `--require=${preload}` };
  const knownToRelease = fast().filter((flag) => !flag.startsWith('--history.'));
  return startExporter([...knownToRelease, '--all', '--no-collector.usage', `--state.dir=${directory}`], { main, env });
}

const valuesOf = (scrape, name) => scrape.all(name).map(({ value }) => value);
const completed = (scrape) => scrape.value('slurm_accounting_jobs_total', { state: 'completed', account: 'lab' });
const countersOf = ({ text }) => text.match(/^slurm_accounting_.*/gm) ?? [];

async function record() {
  const [WorkDir, directory] = [scratch(), scratch()];
  const slurm = standIn({ jobs: [] });
  const exporter = await startAt(RECORDED_AT, directory, slurm);
  const pollAt = (minute, others) => {
    slurm.set({ jobs: [...running(WorkDir, minute), ...others] });
    return exporter.until(({ value }) => expect(value('slurm_job_elapsed_seconds', { job_id: 1 })).toBe(60 * minute));
  };
  for (let minute = LAST_ADVANCE - 6; minute <= LAST_ADVANCE; minute++) {
    await pollAt(minute, [RESUMABLE]);
    writeProgress(WorkDir, minute);
    await exporter.until((scrape) =>
      expect(valuesOf(scrape, 'slurm_job_progress_ratio')).toEqual(RUNNING.map(() => minute / 100)),
    );
  }
  await pollAt(LAST_POLL, []);
  slurm.set({ finished: [...STILL_LISTED, ...PURGED] });
  const scrape = await exporter.until((each) => {
    expect(Math.min(...valuesOf(each, 'slurm_job_progress_stalled_seconds'))).toBeGreaterThan(170);
    expect(completed(each)).toBe(2);
  });
  await exporter.stop();
  cpSync(directory, STATE, { recursive: true });
  return {
    estimates: parseSamples(scrape.text).filter(({ name }) => ESTIMATES.test(name)),
    counters: countersOf(scrape),
  };
}

test('after an upgrade every ETA, stall clock and counter goes on, and no job counts twice', async () => {
  const { estimates, counters } = released('before-upgrade', IS_RECORDING && (await record()));
  expect(estimates).toHaveLength(3 * RUNNING.length);
  const [WorkDir, directory] = [scratch(), scratch()];
  cpSync(STATE, directory, { recursive: true });
  writeProgress(WorkDir, LAST_ADVANCE);
  utimesSync(join(WorkDir, 'train.log'), RECORDED_AT, RECORDED_AT);
  const slurm = standIn({ jobs: running(WorkDir, LAST_POLL), finished: STILL_LISTED });
  const exporter = await startAt(RECORDED_AT + 120, directory, slurm);

  const scrape = await exporter.until((each) => {
    expect(each.all('slurm_job_progress_ratio')).toHaveLength(RUNNING.length);
    expect(completed(each)).toBeDefined();
  });
  for (const { name, labels, value } of estimates) {
    expect(scrape.value(name, labels) / value, `${name} of ${labels.job_id}`).toBeCloseTo(1, 1);
  }
  expect(countersOf(scrape)).toEqual(expect.arrayContaining(counters));
  expect(scrape.value('slurm_finished_job_info', { job_id: 10, resumable: true })).toBe(1);

  slurm.set({ finished: [...STILL_LISTED, finished(14, RECORDED_AT + 100)] });
  await exporter.until((each) => expect(completed(each)).toBe(3));
  await exporter.stop();
  expect(exporter.log().filter(({ level }) => level !== 'info')).toEqual([]);
  expect(readdirSync(directory).filter((name) => /corrupt|newer/.test(name))).toEqual([]);
});
