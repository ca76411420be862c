import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Runner, restAfter } from '../../src/runtime/runner.js';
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
