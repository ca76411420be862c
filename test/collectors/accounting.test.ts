import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AccountingCollector } from '../../src/collectors/accounting/collector.js';
import { Counted } from '../../src/collectors/accounting/counted.js';
import { SlurmError } from '../../src/slurm/error.js';
import { testContext } from '../support/context.js';
import { finished, sacctText, windowOf } from '../support/sacct-rows.mjs';
import { scratch } from '../support/scratch.js';
import { job, START } from '../support/squeue-rows.js';

const HOUR = 3600;

function site({ flags = {}, directory = undefined } = {}) {
  const database = { jobs: [], isDown: false, windows: [] };
  const answer = (_, args) => {
    if (database.isDown) throw new SlurmError('unreachable', 'Problem talking to the database');
    database.windows.push(windowOf(args));
    return sacctText(database.jobs, args);
  };
  const context = testContext({ flags, answer, state: directory && { directory, readOnly: false } });
  let collector = new AccountingCollector(context, 60);
  const series = (kind) => context.store.snapshot.accounting.series.filter((each) => each.kind === kind);
  return Object.assign(database, {
    context,
    now: () => context.clock.wall(),
    restart: () => {
      collector = new AccountingCollector(context, 60);
    },
    poll: async (times = 1, seconds = 60) => {
      for (let done = 0; done < times; done++) {
        context.clock.now += seconds;
        await context
          .collect('accounting', collector)
          .catch((error) => expect(database.isDown, error.stack).toBe(true));
      }
    },
    count: (kind = 'completed') =>
      series(kind)
        .flatMap(({ counts }) => counts)
        .reduce((a, b) => a + b, 0),
    shown: () => context.store.snapshot.accounting.jobs,
  });
}

test('a poll is one call over a short window, and a new label set starts at 0', async () => {
  const cluster = site();
  cluster.jobs.push(finished(1, START - 100), finished(2, START - 2 * HOUR));
  await cluster.poll();
  expect(cluster.context.store.snapshot.accounting.series).toHaveLength(5);
  expect([cluster.count(), cluster.count('wait')]).toEqual([0, 0]);
  await cluster.poll(599);
  expect([cluster.count(), cluster.count('wait'), cluster.count('memory')]).toEqual([1, 1, 1]);
  expect(cluster.shown()).toEqual([]);
  expect(cluster.windows).toHaveLength(600);
  expect(cluster.windows.filter(([from, to]) => to - from <= 360).length).toBeGreaterThan(550);
});

test('each attempt counts, and the latest is shown', async () => {
  const cluster = site();
  cluster.jobs.push(finished(1, START, { State: 'FAILED' }), finished(1, START - 900, { State: 'REQUEUED' }));
  await cluster.poll(3);
  expect([cluster.count('requeued'), cluster.count('failed')]).toEqual([1, 1]);
  expect(cluster.shown()).toMatchObject([{ job: { state: 'failed' } }]);
});

test('usage that follows its job is observed when it comes', async () => {
  const cluster = site();
  cluster.jobs = [finished(1, START, {}, [{ End: 'Unknown', TRESUsageInTot: '', MaxRSS: '' }])];
  await cluster.poll(2);
  expect([cluster.count(), cluster.count('memory')]).toEqual([1, 0]);
  cluster.jobs = [finished(1, START)];
  await cluster.poll(3);
  expect([cluster.count(), cluster.count('memory'), cluster.shown()[0].job.memoryPeak]).toEqual([1, 1, 250 * 2 ** 20]);
});

test('records of a day-long outage count, although newer ones arrive half an hour before them', async () => {
  const cluster = site();
  await cluster.poll();
  cluster.isDown = true;
  await cluster.poll(24, HOUR);
  cluster.isDown = false;
  cluster.jobs.push(finished(1, cluster.now()));
  await cluster.poll(30);
  cluster.jobs.push(finished(2, START + HOUR));
  await cluster.poll(16);
  expect(cluster.count()).toBe(2);
});

test('records that are hours late count, although sacct never failed', async () => {
  const cluster = site();
  await cluster.poll(5 * 60);
  cluster.jobs.push(finished(1, START + 100));
  await cluster.poll(16);
  expect(cluster.count()).toBe(1);
});

test('after a month away it catches up in slices, a few per poll', async () => {
  const cluster = site({ directory: scratch() });
  await cluster.poll();
  for (let hour = 1; hour <= 720; hour++) cluster.jobs.push(finished(hour, START + hour * HOUR));
  cluster.restart();
  await cluster.poll(1, 720 * HOUR);
  expect(cluster.windows).toHaveLength(9);
  await cluster.poll(13);
  expect(cluster.count()).toBe(720);
  expect(Math.max(...cluster.windows.map(([from, to]) => to - from))).toBeLessThanOrEqual(8 * HOUR);
});

test('through any mix of outages, restarts and reused ids, every attempt counts once and no count falls', async () => {
  const events = fc.array(
    fc.tuple(fc.constantFrom('job', 'job', 'toggle', 'restart', 'wait'), fc.integer({ min: 1, max: 1000 })),
    { maxLength: 20, size: 'max' },
  );
  const property = fc.asyncProperty(events, async (all) => {
    const cluster = site({ directory: scratch() });
    await cluster.poll();
    let [late, total, highest] = [[], 0, 0];
    for (const [event, seconds] of all) {
      if (event === 'job') late.push(finished(1 + (total++ % 3), cluster.now()));
      if (event === 'toggle') cluster.isDown = !cluster.isDown;
      else if (!cluster.isDown) cluster.jobs.push(...late.splice(0));
      if (event === 'restart') cluster.restart();
      await cluster.poll(1, seconds);
      expect(cluster.count()).toBeGreaterThanOrEqual(highest);
      highest = cluster.count();
    }
    cluster.isDown = false;
    cluster.jobs.push(...late);
    await cluster.poll(17);
    expect([cluster.count(), cluster.count('cpu')]).toEqual([total, total]);
  });
  await fc.assert(property, { numRuns: 25 });
});

test.each([-2 * HOUR, 48 * HOUR])(
  'a clock that steps by %i s and back neither loses nor repeats a job',
  async (step) => {
    const cluster = site();
    cluster.jobs.push(finished(1, START));
    await cluster.poll(2);
    cluster.context.clock.step = step;
    await cluster.poll(20);
    cluster.context.clock.step = 0;
    cluster.jobs.push(finished(2, cluster.now()));
    await cluster.poll(20);
    expect(cluster.count()).toBe(2);
  },
);

test('a job that was seen to be resumable stays so, across a restart', async () => {
  const cluster = site({ directory: scratch() });
  cluster.context.list([job(1, { Comment: 'resumable', SubmitTime: START - 700 })]);
  await cluster.poll();
  cluster.context.list([]);
  cluster.restart();
  cluster.jobs.push(
    finished(1, START),
    finished(2, START),
    finished(3, START, { JobName: 'ReturnnTrainingJob.cyJSIKQXynmx.run' }),
  );
  await cluster.poll();
  expect(cluster.shown().map(({ resumable }) => resumable)).toEqual([true, false, true]);
});

test("past the cap, users share the series, Slurm's kills go first, and all jobs count", async () => {
  const cluster = site({ flags: { 'jobs.max-finished': 2 } });
  for (let id = 1; id <= 50; id++) cluster.jobs.push(finished(id, START - id, id === 30 ? { State: 'TIMEOUT' } : {}));
  cluster.jobs.push(finished(51, START - 99, { User: 'user2' }));
  await cluster.poll(2);
  expect(
    cluster
      .shown()
      .map(({ job }) => job.id)
      .sort(),
  ).toEqual(['30', '51']);
  expect([cluster.context.store.snapshot.accounting.omitted, cluster.count()]).toEqual([49, 50]);
});

test('made-up accounts cannot grow the series without end', async () => {
  const cluster = site();
  for (let id = 1; id <= 1500; id++)
    cluster.jobs.push(finished(id, START, { Account: `a${id}`, User: `user${id % 20}` }));
  await cluster.poll(2);
  expect([cluster.context.store.snapshot.accounting.series.length, cluster.count()]).toEqual([5005, 1500]);
});

test('past its limit, the memory of counted attempts gives up the oldest and says from when it knows', async () => {
  const counted = new Counted([], 3);
  for (const endTime of [50, 10, 40, 20, 30])
    counted.add({ recordKey: `${endTime}`, endTime, hasOpenSteps: endTime === 40 });
  expect(await counted.forget(0)).toBe(21);
  expect([...counted.ends.keys()]).toEqual(['50', '40', '30']);
});

test('a state file of version 1 opens whole', async () => {
  const directory = scratch();
  copyFileSync(new URL('../fixtures/accounting-v1.jsonl', import.meta.url), join(directory, 'accounting.jsonl'));
  const cluster = site({ directory });
  cluster.jobs.push(finished(1, START), finished(2, START));
  await cluster.poll();
  expect([cluster.count(), cluster.count('wait')]).toEqual([42, 42]);
  expect(cluster.shown().map(({ resumable }) => resumable)).toEqual([false, true]);
});

test("when Slurm's clock steps back over settled jobs, new ones count and old ones do not count again", async () => {
  const cluster = site();
  for (let id = 1; id <= 30; id++) {
    cluster.jobs.push(finished(id, cluster.now()));
    await cluster.poll(10);
  }
  cluster.context.clock.step = -4 * HOUR + 7;
  for (let id = 31; id <= 60; id++) {
    cluster.jobs.push(finished(id, cluster.now()));
    await cluster.poll(10);
    expect(cluster.count()).toBe(id);
  }
});

test('a job that was resized long before its end counts once, whole, and stays resumable', async () => {
  const cluster = site();
  cluster.context.list([job(1, { Comment: 'resumable', SubmitTime: START - 700 })]);
  cluster.jobs.push(finished(1, START, { State: 'RESIZING' }));
  await cluster.poll(3, HOUR);
  const lastPart = { Submit: START, Eligible: START, Start: START, ElapsedRaw: 3 * HOUR };
  cluster.jobs.push(finished(1, cluster.now(), lastPart, []));
  await cluster.poll(20);
  expect([cluster.count(), cluster.count('wait'), cluster.count('memory')]).toEqual([1, 1, 1]);
  expect(cluster.shown()).toMatchObject([{ resumable: true, job: { elapsed: 3 * HOUR + 600, waited: 60 } }]);
});

test('a heterogeneous job that is first listed as a placeholder counts once, under its real labels', async () => {
  const cluster = site();
  const placeholder = { JobName: 'allocation', User: 'root', Account: '', Partition: '', ReqTRES: '', AllocTRES: '' };
  cluster.jobs = [finished(1, START, { State: 'CANCELLED by 1001', ...placeholder }, [])];
  await cluster.poll(2);
  cluster.jobs = [finished(1, START, { State: 'CANCELLED by 1001', JobID: '1+0' }, [])];
  await cluster.poll(2);
  expect(cluster.shown()).toMatchObject([{ job: { id: '1+0', user: 'user1' } }]);
  const counters = cluster.context.store.snapshot.accounting.series.filter(({ kind }) => kind === 'cancelled');
  expect(counters).toMatchObject([{ partition: 'cpu', account: 'lab', counts: [1] }]);
});
