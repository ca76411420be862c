import { htmlReport } from '../../src/report/html.js';

export const ABOUT = {
  since: 1_796_083_200,
  until: 1_796_688_000,
  scope: 'account physics',
  isDemo: false,
  samplingInterval: 30,
};

export const HOSTILE_NAMES = [
  '</script><script>alert(1)</script>',
  '<!--<script>',
  '<a href="#x">link</a>',
  '<b>bold</b> &amp;',
  '%{x}<extra></extra>',
  'one\u2028two',
  '__proto__',
  '<img src=x onerror=alert(1)>',
];

/** Each index has its own place on the default axes. */
export function plottedJob(index, changes = {}) {
  const startTime = ABOUT.since + 600 + index * 5;
  const elapsed = 1800 * (1 + (index % 97));
  return {
    id: String(100 + index),
    name: 'train',
    user: 'ada',
    account: 'physics',
    partition: 'gpu',
    state: 'completed',
    exitCode: '0:0',
    tasks: 1,
    priority: 10,
    submitTime: startTime - 60,
    eligibleTime: startTime - 60,
    startTime,
    endTime: startTime + elapsed,
    held: 0,
    waited: 60,
    elapsed,
    timeLimit: 3600 * (1 + (index % 101)),
    cpus: 4,
    nodes: 2,
    gpus: 0,
    memory: 2 ** 32 * (1 + (index % 7)),
    memoryPeak: 2 ** 30,
    cpuSeconds: elapsed,
    outOfMemory: false,
    ...changes,
  };
}

export function plottedJobs(length, changes = (_index) => ({})) {
  return Array.from({ length }, (_, index) => plottedJob(index, changes(index)));
}

export async function htmlOf(jobs, about = {}) {
  async function* stream() {
    yield* jobs;
  }
  let html = '';
  for await (const piece of htmlReport(stream(), { ...ABOUT, ...about })) html += piece;
  return html;
}
