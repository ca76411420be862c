import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { eventually } from './scratch.js';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts Prometheus or Alertmanager on loopback with this configuration. `cleanUp` registers its end. */
export async function startServer(program, config, flagsFor, cleanUp) {
  const directory = mkdtempSync(join(tmpdir(), 'spe-server-'));
  writeFileSync(join(directory, 'config.yml'), stringify(config));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [`--config.file=${directory}/config.yml`, `--web.listen-address=${address}`, ...flagsFor(directory)];
  const child = execa(program, flags, { reject: false });
  cleanUp(async () => {
    child.kill('SIGKILL');
    await child;
    rmSync(directory, { recursive: true });
  });
  await Promise.race([
    eventually(async () => expect((await fetch(`http://${address}/-/ready`)).status).toBe(200)),
    child.then(({ message }) => expect.fail(message)),
  ]);
  return address;
}

export async function startPrometheus(exporter, cleanUp, { scrape = {}, config = {} } = {}) {
  const job = { job_name: 'slurm', static_configs: [{ targets: [new URL(exporter.url).host] }], ...scrape };
  const address = await startServer(
    'prometheus',
    { global: { scrape_interval: '1s', evaluation_interval: '1s' }, scrape_configs: [job], ...config },
    (directory) => [`--storage.tsdb.path=${directory}/data`],
    cleanUp,
  );
  const api = async (path, parameters) => {
    const answer = await (await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`)).json();
    expect(answer.error, JSON.stringify(parameters)).toBeUndefined();
    return answer.data;
  };
  const query = async (expression) =>
    (await api('query', { query: expression })).result.map(({ metric, value }) => ({
      labels: metric,
      value: Number(value[1]),
    }));
  const values = async (expression) => (await query(expression)).map(({ value }) => value);
  /** Waits until the expression has exactly these values. */
  const shows = (expression, expected, seconds = 60) =>
    eventually(async () => expect(await values(expression), expression).toEqual(expected), seconds);
  await shows('count(up)', [1]);
  return { api, query, values, shows };
}

/** Collects clean-ups in beforeAll, for afterAll to run. */
export function cleanUps() {
  const actions = [];
  return {
    add: (action) => actions.push(action),
    run: async () => {
      for (const action of actions.reverse()) await action();
    },
  };
}
