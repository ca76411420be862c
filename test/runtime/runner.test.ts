import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Runner } from '../../src/runtime/runner.js';
import { restAfter } from '../../src/runtime/schedule.js';
import { testContext } from '../support/context.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function start(collect, more = {}) {
  const context = testContext();
  const runner = new Runner([{ name: 'some', interval: 30, collector: { timeout: 100, collect }, ...more }], context);
  runner.start(() => {});
  return { context, runner };
}

test.each([
  [{ failuresInARow: 0, duration: 2 }, 0.5, 28],
  [{ failuresInARow: 0, duration: 0 }, 0, 27],
  [{ failuresInARow: 0, duration: 0 }, 1, 33],
  [{ failuresInARow: 0, duration: 90 }, 0.5, 15],
  [{ failuresInARow: 2, duration: 0 }, 0.5, 60],
  [{ failuresInARow: 5000, duration: 0 }, 0.5, 120],
])('after %j it rests', (status, random, seconds) => expect(restAfter(status, 30, random)).toBeCloseTo(seconds));

test('a run that hangs is not overlapped, and is ended at its timeout', async () => {
  const collect = vi.fn((_inputs, signal) => new Promise((_, reject) => signal.addEventListener('abort', reject)));
  const { runner } = start(collect);
  await vi.advanceTimersByTimeAsync(101_000);
  expect(collect).toHaveBeenCalledTimes(1);
  expect(runner.statuses).toMatchObject([{ state: 'failed', detail: 'it did not finish within 1m 40s' }]);
});

test('an hour of failures is two log lines, and the recovery one more', async () => {
  let isDown = true;
  const { context } = start(async () => (isDown ? Promise.reject(new Error('down')) : { data: 1 }));
  await vi.advanceTimersByTimeAsync(3_600_000);
  isDown = false;
  await vi.advanceTimersByTimeAsync(300_000);
  expect(context.lines.map(({ failuresInARow, msg }) => failuresInARow ?? msg)).toEqual([1, 10, 'collector recovered']);
});

test('a collector that waits for the job list runs as soon as there is one', async () => {
  const { context, runner } = start(async () => ({ data: 1 }), { needsJobs: true });
  await vi.advanceTimersByTimeAsync(10);
  expect(runner.statuses).toEqual([]);
  context.list([]);
  await vi.advanceTimersByTimeAsync(10);
  expect(runner.statuses).toMatchObject([{ state: 'ok' }]);
});

test('data outlives failures until its greatest age, and what a failure gives does not bring it back', async () => {
  let result = { data: 'fresh' };
  const { context } = start(async () => result, { maxAge: 300 });
  await vi.advanceTimersByTimeAsync(10);
  result = { data: 'partial', error: new Error('down') };
  await vi.advanceTimersByTimeAsync(299_000);
  expect(context.store.snapshot.some).toBe('partial');
  await vi.advanceTimersByTimeAsync(600_000);
  expect(context.store.snapshot.some).toBeUndefined();
  result = { data: 'fresh' };
  await vi.advanceTimersByTimeAsync(200_000);
  expect(context.store.snapshot.some).toBe('fresh');
});

describe('a collector that needs the job list', () => {
  /** Gives the times at which each of the two began a run. The second takes `seconds`. */
  function startBoth(listInterval, interval, seconds = 1, jobs = []) {
    const clock = { steady: () => Date.now() / 1000, wall: () => Date.now() / 1000 };
    const [polls, runs] = [[], []];
    const collector = (starts, ms, data) => ({
      timeout: 1000,
      collect: () => new Promise((resolve) => starts.push(clock.steady()) && setTimeout(resolve, ms, { data: data() })),
    });
    const tasks = [
      { name: 'jobs', interval: listInterval, collector: collector(polls, 0, () => ({ list: jobs, isCurrent: true })) },
      { name: 'some', interval, needsJobs: true, collector: collector(runs, 1000 * seconds, () => 1) },
    ];
    const runner = new Runner(tasks, { ...testContext(), clock });
    runner.start(() => {});
    return { polls, runs, runner };
  }
  const gapsOf = (times) => times.slice(1).map((time, index) => time - times[index]);

  test.each([30, 60])('every %d s starts with a poll, and keeps its interval', async (interval) => {
    const { polls, runs } = startBoth(30, interval);
    await vi.advanceTimersByTimeAsync(3_600_000);
    expect(runs.filter((run) => !polls.some((poll) => Math.abs(run - poll) < 0.01))).toEqual([]);
    expect(runs.length / (3600 / interval)).toBeCloseTo(1, 1);
  });

  test.each([
    [3600, 10, 1, 9, 11],
    [30, 45, 1, 37.5, 52.5],
    [30, 30, 40, 55, 55],
  ])('with polls every %d s, an interval of %d s and runs of %d s, comes every %d to %d s', async (...values) => {
    const { runs } = startBoth(...values.slice(0, 3));
    await vi.advanceTimersByTimeAsync(3_600_000);
    expect(Math.min(...gapsOf(runs))).toBeGreaterThan(values[3] - 0.2);
    expect(Math.max(...gapsOf(runs))).toBeLessThan(values[4] + 0.2);
  });

  test.each([
    [10_000, 1, 1],
    [10_000, 25, 5],
    [100_000, 25, 15],
    [200, 25, 0.1],
  ])('with %d jobs and a run of %d s, holds the list up for %d s', async (size, seconds, wait) => {
    const { runner } = startBoth(30, 30, seconds, Array(size));
    const isOver = vi.fn();
    await vi.advanceTimersByTimeAsync(10);
    void runner.caughtUp.then(isOver);
    await vi.advanceTimersByTimeAsync(1000 * wait - 20);
    expect(isOver).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(20);
    expect(isOver).toHaveBeenCalled();
  });
});
