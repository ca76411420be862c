import { History } from '../../../src/forecast/history/history.js';
import { queued } from './replay.js';
import type { TraceJob } from './trace.js';

const JOBS = 1_000_000;
const QUEUED = 10_000;

function letters(number: number): string {
  return number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)] ?? '');
}

/** One of `kinds` kinds of job, with a name of the longest length that is kept. All are tasks of arrays. */
function madeUp(index: number, users: number, kinds: number): TraceJob {
  const [kind, elapsed, array] = [index % kinds, 60 + ((index * 7919) % 3600), Math.floor(index / 200)];
  const [endTime, name] = [1_700_000_000 + index, `${letters(kind).padEnd(97, '-')}_${index}`];
  const state = elapsed >= 3600 ? 'timeout' : 'completed';
  const [user, id, arrayJobId] = [`user${kind % users}`, `${array}_${index}`, String(array)];
  const submitTime = endTime - 4000;
  return {
    id,
    arrayJobId,
    user,
    name,
    state,
    elapsed,
    endTime,
    submitTime,
    timeLimit: 3600,
    cpus: 4,
    nodes: 1,
  } as TraceJob;
}

function heapMiB(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

/** What a million finished jobs add to the heap, and what learning and forecasting cost in CPU time. */
export function costOf(users: number, kinds: number): Record<string, string> {
  const microseconds = (times: number, work: (index: number) => unknown): string => {
    const before = process.cpuUsage();
    for (let index = 0; index < times; index++) work(index);
    return (process.cpuUsage(before).user / times).toFixed(1);
  };
  const before = heapMiB();
  const history = new History();
  const learning = microseconds(JOBS, (index) => history.learn(madeUp(index, users, kinds)));
  const added = heapMiB() - before;
  const past = history.view();
  const jobs = Array.from({ length: QUEUED }, (_, index) => queued(madeUp(JOBS - index, users, kinds), index % 1800));
  const forecast = (index: number): unknown => past.timeOf(jobs[index % QUEUED] as (typeof jobs)[0]);
  const afresh = microseconds(20 * QUEUED, (index) => {
    if (index % QUEUED === 0) history.learn(madeUp(JOBS + index, users, kinds));
    forecast(index);
  });
  const again = microseconds(20 * QUEUED, forecast);
  return { MiB: added.toFixed(1), 'µs to learn': learning, 'µs to forecast': afresh, 'µs to repeat': again };
}
