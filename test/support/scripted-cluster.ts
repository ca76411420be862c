// A scrape target whose jobs do what a test says, when it says so.

import { once } from 'node:events';
import { createServer } from 'node:http';

const STARTED = Date.parse('2030-01-01T12:00:00Z') / 1000;
const ELAPSED = 550;

export async function startScriptedCluster(cleanUp) {
  const jobs = new Map();
  const set = (job_id, prefix, series) => {
    const lines = series.map(([name, value, labels]) => {
      const pairs = Object.entries({ job_id, user: 'user1', ...labels }).map(([key, text]) => `${key}="${text}"`);
      return `${prefix}_${name}{${pairs}} ${value}\n`;
    });
    jobs.set(job_id, lines.join(''));
  };
  const identity = (id) => ({ name: 'train', account: 'lab', array_job_id: id.split('_')[0] });
  const server = createServer((_, response) => {
    response.setHeader('content-type', 'text/plain; version=0.0.4');
    response.end(`slurm_exporter_collector_success{collector="jobs"} 1\n${[...jobs.values()].join('')}`);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanUp(() => void server.close());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** `warnings` gives the cause and the advice of each risk. */
    run: (id, warnings, limit = 600) =>
      set(id, 'slurm_job', [
        ['info', 1, identity(id)],
        ['state', 1, { state: 'running' }],
        ['elapsed_seconds', ELAPSED],
        ['output_idle_seconds', ELAPSED],
        ['time_limit_seconds', limit],
        ['kill_timestamp_seconds', STARTED + limit],
        ...Object.entries(warnings).flatMap(([risk, { cause, advice }]) => [
          ['risk', 1, { risk, severity: 'warning' }],
          ['risk_cause_info', 1, { risk, cause }],
          ...(advice ? [['advice_info', 1, { risk, advice }]] : []),
        ]),
      ]),
    leave: (id) => jobs.delete(id),
    timeOut: (id, { needed, advice }) =>
      set(id, 'slurm_finished_job', [
        ['info', 1, { ...identity(id), state: 'timeout' }],
        ['elapsed_seconds', 600],
        ['advice_info', 1, { risk: 'time', severity: 'warning', advice }],
        ...(needed ? [['needed_seconds', needed]] : []),
      ]),
  };
}
