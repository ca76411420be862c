// A scrape target with the jobs that the demo does not have.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { risksOf } from '../../src/assess/risks.js';
import { JOB_TABLE } from '../../src/metrics/job-table.js';
import { phaseOf } from '../../src/model/job.js';

export const ODD = { user: "o'b.r+i\\en", account: 'a|b(c)', name: '<script>"$user"&x=1', project: 'p.(1)' };

function view(id, { state = 'running', resumable = false, progress, forecast, usage, ...fields } = {}) {
  const phase = phaseOf(state, true);
  const job = {
    ...{ id, user: 'ada', name: 'plain', account: 'lab', partition: 'cpu', qos: '', nodeList: '', reason: 'None' },
    ...{ state, phase, nodes: 1, memory: 1000, timeLimit: 10_000, elapsed: phase === 'pending' ? undefined : 5000 },
    ...fields,
  };
  const evidence = { job, progress, forecast, usage, resumable };
  return { ...evidence, risks: risksOf(evidence) };
}

const from = (source, fraction = 0.5) => ({ source, fraction });
const LATE = { remaining: 6000, overrun: 1000, stalled: 0 };
const FITS = { remaining: 100, overrun: -900, stalled: 0 };

const NAMED = {
  unknown: { timeLimit: undefined, memory: undefined },
  late: { progress: from('file'), forecast: LATE },
  'late-by-log': { progress: from('log'), forecast: LATE },
  'late-but-resumable': { progress: from('file'), forecast: LATE, resumable: true },
  'late-but-suspended': { progress: from('file'), forecast: LATE, state: 'suspended' },
  'just-in-time': { progress: from('file'), forecast: { ...LATE, overrun: 0 } },
  'near-limit': { elapsed: 9000 },
  'not-quite-near-limit': { elapsed: 8999 },
  'near-limit-but-resumable': { elapsed: 9000, resumable: true },
  'near-limit-but-fits': { elapsed: 9000, progress: from('file'), forecast: FITS },
  'near-limit-and-fits-by-log': { elapsed: 9000, progress: from('log'), forecast: FITS },
  full: { usage: { memoryUsed: 900 } },
  'not-quite-full': { usage: { memoryUsed: 899, memoryTaskPeak: 990 } },
  'one-node-full': { nodes: 4, usage: { memoryUsed: 400, memoryTaskPeak: 240 } },
  'one-node-was-full': { nodes: 4, usage: { memoryUsed: 100, memoryTaskPeak: 240 } },
  'spread-evenly': { nodes: 4, usage: { memoryUsed: 400, memoryTaskPeak: 100 } },
  'no-request': { memory: 0, usage: { memoryUsed: 400 } },
  stalled: { progress: from('file'), forecast: { stalled: 901, interval: 10 } },
  'briefly-still': { progress: from('file'), forecast: { stalled: 900, interval: 10 } },
  'slow-by-nature': { progress: from('file'), forecast: { stalled: 4000, interval: 1000 } },
  'still-at-the-end': { progress: from('file', 1), forecast: { stalled: 4000, interval: 10 } },
  everything: {
    state: 'signaling',
    progress: from('file'),
    forecast: { ...LATE, stalled: 2000, interval: 10 },
    usage: { memoryUsed: 990 },
  },
};

export const VIEWS = [
  ...Object.entries(NAMED).map(([name, fields], index) => view(String(500 + index), { name, ...fields })),
  view('123+1', { name: ODD.name, user: ODD.user, account: ODD.account }),
  view('1231', { account: 'a' }),
  view('123_4'),
  view('200', { state: 'pending', reason: 'Priority', partition: 'cpu,gpu,big' }),
  view('201', { state: 'pending', reason: 'Priority', partition: 'gpu-long' }),
  view('300', { name: 'after' }),
];

export const idOf = (name) => VIEWS.find(({ job }) => job.name === name).job.id;

function line(name, labels, value, time = '') {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}=${JSON.stringify(text)}`);
  return `${name}{${pairs.join(',')}} ${value} ${time}`.trim();
}

function linesOf(row, { only = /./, time } = {}) {
  return JOB_TABLE.metrics
    .filter(({ name, value }) => only.test(name) && value(row) !== undefined)
    .map(({ name, labels, value }) => {
      const values = Object.entries({ ...JOB_TABLE.labels, ...labels }).map(([label, of]) => [label, of(row)]);
      return line(name, Object.fromEntries(values), value(row), time);
    });
}

/** Job 400 is there until `endJob`, and leaves no record. Job 300 has started, and its older series are still live. */
export async function startAwkwardCluster(cleanUp) {
  let ending = [view('400', { name: 'short-lived', progress: from('file', 0.75) })];
  const before = view('300', { name: 'before', state: 'pending', partition: 'cpu,old' });
  const server = createServer((_, response) => {
    const lines = [
      ...[...VIEWS, ...ending].flatMap((row) => linesOf(row)),
      ...linesOf(before, { only: /^slurm_job_(info|state)$/, time: Date.now() - 30_000 }),
      line('slurm_job_experiment_info', { job_id: '123+1', user: ODD.user, project: ODD.project }, 1),
      line('slurm_job_experiment_info', { job_id: '200', user: 'ada', project: 'queued' }, 1),
      line('slurm_finished_job_info', { job_id: '123_4', user: 'ada', name: 'first-attempt', state: 'requeued' }, 1),
      ...[ODD.account, 'x"} or up{a="'].map((account) => line('slurm_queue_jobs', { account }, 1)),
    ];
    response.setHeader('content-type', 'text/plain; version=0.0.4');
    response.end(`${lines.join('\n')}\n`);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanUp(() => server.close());
  return {
    address: `127.0.0.1:${server.address().port}`,
    endJob: () => {
      ending = [];
    },
  };
}
