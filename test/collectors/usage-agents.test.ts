import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { evidenceOf } from '../../src/assess/evidence.js';
import { UsageCollector } from '../../src/collectors/usage/collector.js';
import { usage } from '../../src/collectors/usage/index.js';
import { memoryPressure } from '../../src/model/usage.js';
import { issue } from '../support/certificates.js';
import { testContext } from '../support/context.js';
import { put, scratch } from '../support/scratch.js';
import { job, START } from '../support/squeue-rows.js';

const MIB = 2 ** 20;
const NAMES = ['memory', 'time', 'cpu', 'gpu-utilization', 'gpu-time'];
const prefixed = (flags) =>
  Object.fromEntries(Object.entries(flags).map(([key, value]) => [`usage.prometheus.${key}`, value]));

/** Each query's text is its name. `server.series` holds, by query, the values of each job. */
async function setUp(jobs, { flags = {}, tls = undefined, uid = 0 } = {}) {
  const server = { series: {}, requests: [], refuse: undefined };
  const listener = (tls ? https : http).createServer({ ...tls }, async (request, response) => {
    const query = new URLSearchParams(await text(request)).get('query');
    server.requests.push({ query, authorization: request.headers.authorization });
    if (server.refuse?.(response, query)) return;
    const result = Object.entries(server.series[query] ?? {}).flatMap(([jobid, values]) =>
      [values].flat().map((value) => ({ metric: { jobid }, value: [0, String(value)] })),
    );
    response.end(JSON.stringify({ status: 'success', data: { resultType: 'vector', result } }));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close().closeAllConnections());
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${listener.address().port}`;
  const asked = [];
  const answer = (_, args) => {
    const ids = args[args.indexOf('-j') + 1].split(',').map(Number);
    asked.push(...ids);
    return ids.map((id) => `${id}.0|1|1|cpu=00:00:05,mem=900M\n`).join('');
  };
  const queries = Object.fromEntries(NAMES.map((name) => [`query.${name}`, name]));
  const all = { 'usage.max-jobs-per-cycle': 4, ...prefixed({ url, ...queries, ...flags }) };
  const context = testContext({ answer, uid, flags: all });
  const collector = new UsageCollector(context, 60);
  context.list(jobs);
  const usageOf = (each) => evidenceOf(each, context.store.snapshot, context.clock.now).usage;
  /** Moves on a minute. `seriesAt` is given a time 15 seconds ago. */
  const cycle = async (seriesAt = undefined) => {
    context.clock.now += 60;
    if (seriesAt) server.series = seriesAt(context.clock.wall() - 15);
    await context.collect('usage', collector);
    return usageOf(jobs[0]);
  };
  const check = () => usage.check(context.store.snapshot.usage, context.store.snapshot, context);
  return { server, context, asked, cycle, usageOf, check };
}

const one = (time, more = {}) => ({ memory: { 1: 100 * MIB }, time: { 1: time }, ...more });
const status =
  (code, body = '') =>
  (response) =>
    response.writeHead(code).end(body);

describe('readings', () => {
  test("CPU use is taken between the samples' own times, and a repeated sample keeps its record", async () => {
    const { cycle, asked } = await setUp([job(1)]);
    const first = await cycle((time) => one(time, { cpu: { 1: 10 } }));
    expect(first).toMatchObject({ timestamp: START + 45, sampledAt: 45, cpuSeconds: 10, cpuUtilization: undefined });
    expect(await cycle()).toBe(first);
    expect(await cycle((time) => one(time, { cpu: { 1: 70 } }))).toMatchObject({ cpuUtilization: 0.25 });
    expect(asked).toEqual([]);
  });

  test('the fullest node decides', async () => {
    const wide = job(1, { NumNodes: 2 });
    const { cycle } = await setUp([wide]);
    const sample = await cycle((time) => ({ memory: { 1: [475 * MIB, 25 * MIB] }, time: { 1: [time, time] } }));
    expect([sample.memoryUsed, memoryPressure(wide, sample)]).toEqual([500 * MIB, 0.95]);
  });

  test.each([
    ['no series', {}, () => ({})],
    ['no series', {}, (time) => one(time, { memory: { 1: 'NaN' } })],
    ['too old', { StartTime: START - 999 }, (time) => one(time - 170)],
    ['before the start', { RestartCnt: 1, StartTime: START + 50 }, one],
    ['only some nodes', { NumNodes: 2 }, one],
    ['more series than nodes', {}, (time) => one(time, { memory: { 1: [1, 2] } })],
  ])('sstat takes over, and check says "%s"', async (problem, fields, seriesAt) => {
    const { cycle, check } = await setUp([job(1, fields)]);
    expect(await cycle(seriesAt)).toMatchObject({ source: 'sstat', memoryUsed: 900 * MIB });
    expect(check()).toContainEqual(expect.objectContaining({ level: 'warn', text: expect.stringContaining(problem) }));
  });

  test('a requeued job starts without the peak and CPU time of the attempt before', async () => {
    const { cycle, context, usageOf } = await setUp([job(1)]);
    await cycle((time) => one(time, { cpu: { 1: 99 } }));
    const again = job(1, { RestartCnt: 1, StartTime: START + 70 });
    context.list([again]);
    await cycle((time) => one(time, { memory: { 1: 5 }, cpu: { 1: 1 } }));
    expect(usageOf(again)).toMatchObject({ memoryPeak: 5, cpuSeconds: 1, cpuUtilization: undefined });
  });

  test.each([
    ['the mean', [1, 0], 0, 0.5],
    ['zero when idle', [0, 0], 0, 0],
    ['unknown with a GPU missing', [1], 0, undefined],
    ['unknown in per cent', [80, 0], 0, undefined],
    ['unknown from before the start', [1, 1], 100, undefined],
  ])('GPU use is %s', async (_, values, age, expected) => {
    const { cycle } = await setUp([job(1, { 'tres-alloc': 'gres/gpu=2' })]);
    const sample = await cycle((time) =>
      one(time, { 'gpu-utilization': { 1: values }, 'gpu-time': { 1: time - age } }),
    );
    expect(sample).toMatchObject({ source: 'agents', gpuUtilization: expected });
  });

  test.each([
    ['page_cache', 100],
    [undefined, 900],
  ])('where sstat is inflated by %s, the peak after both sources is %d MiB', async (inflatedBy, peak) => {
    const { cycle, context } = await setUp([job(1)]);
    context.store.update({ site: { inflatedBy } });
    await cycle();
    expect((await cycle(one)).memoryPeak).toBe(peak * MIB);
  });

  test("an ordinary user gets figures of others' jobs, but sstat is not asked about them", async () => {
    const { cycle, asked, context } = await setUp([job(1, { UserID: 501 }), job(2, { UserID: 501 })], { uid: 500 });
    expect((await cycle(one)).source).toBe('agents');
    expect([asked, context.store.snapshot.usage.hiddenJobs]).toEqual([[], 1]);
  });
});

describe('faults', () => {
  test("in an outage sstat keeps its budget and starts with the fullest job, and the agents' samples expire", async () => {
    const jobs = Array.from({ length: 100 }, (_, index) => job(index + 1));
    const each = (value) => Object.fromEntries(jobs.map(({ id }) => [id, value]));
    const healthy = (time) => ({ memory: { ...each(MIB), 100: 950 * MIB }, time: each(time), cpu: each(50) });
    const { cycle, server, asked, usageOf, context } = await setUp(jobs);
    await cycle(healthy);
    server.refuse = status(503);
    expect(await cycle()).toMatchObject({ source: 'sstat', cpuSeconds: undefined });
    expect(asked).toEqual([100, 1, 2, 3]);
    expect(usageOf(jobs[50]).source).toBe('agents');
    await cycle();
    await cycle();
    expect([asked.length, usageOf(jobs[50]), context.lines.length]).toEqual([12, undefined, 1]);
    server.refuse = undefined;
    expect(await cycle(healthy)).toMatchObject({ source: 'agents', cpuSeconds: 50 });
    expect(asked).toHaveLength(12);
  });

  test('agents work where Slurm measures nothing, and their outage is then a failure', async () => {
    const { cycle, server, context, asked } = await setUp([job(1), job(2)]);
    context.store.update({ site: { memoryAccounting: 'none' } });
    expect((await cycle(one)).source).toBe('agents');
    server.refuse = status(503);
    await expect(cycle()).rejects.toThrow('status 503');
    expect(asked).toEqual([]);
  });

  test('a bad GPU query does not cost the memory', async () => {
    const { cycle, server, check } = await setUp([job(1)]);
    server.refuse = (response, query) =>
      query === 'gpu-utilization' && status(400, '{"error":"parse error"}')(response);
    expect((await cycle(one)).source).toBe('agents');
    expect(check()[0].text).toMatch(/^the gpu-utilization query .* failed: parse error$/);
  });

  test.each([
    ['the login was refused', status(401, 'hunter2')],
    ['failed: bad token …', status(400, '{"error":"bad token hunter2"}')],
    ["is not Prometheus's", status(200, '<html>hunter2')],
    ['status 302', (response) => response.writeHead(302, { location: '/login' }).end()],
    ['not an instant vector', status(200, '{"data":{"resultType":"scalar","result":[1,"1"]}}')],
    ['no answer in time', (response) => response.writeHead(200).write('{') || true],
  ])('check fails with "%s", and nothing shows the token', async (message, refuse) => {
    const flags = { 'token-file': put(`${scratch()}/token`, 'hunter2\n'), timeout: '1s' };
    const { cycle, server, check, context } = await setUp([job(1)], { flags });
    server.refuse = refuse;
    expect((await cycle()).source).toBe('sstat');
    expect(server.requests).toEqual([{ query: 'memory', authorization: 'Bearer hunter2' }]);
    expect(check()[0]).toMatchObject({ level: 'FAIL', text: expect.stringContaining(message) });
    expect(JSON.stringify([check(), context.lines])).not.toContain('hunter2');
  });
});

describe('settings', () => {
  test('a private CA is trusted only when it is named, and the password file is read anew', async () => {
    const directory = scratch();
    const ca = issue(directory, 'ca').cert_file;
    const { cert_file, key_file } = issue(directory, 'server', { ca: 'ca' });
    const tls = { cert: readFileSync(cert_file), key: readFileSync(key_file) };
    const login = { username: 'ann', 'password-file': put(`${directory}/password`, '\ufeffold\r\n') };
    const without = await setUp([job(1)], { tls, flags: login });
    await without.cycle(one);
    expect([without.check()[0].fix, without.server.requests]).toEqual([expect.stringContaining('ca-file'), []]);

    const { cycle, server } = await setUp([job(1)], { tls, flags: { ...login, 'ca-file': ca } });
    expect((await cycle(one)).source).toBe('agents');
    put(login['password-file'], 'new');
    await cycle(one);
    const sent = new Set(server.requests.map(({ authorization }) => authorization));
    expect([...sent]).toEqual([`Basic ${btoa('ann:old')}`, `Basic ${btoa('ann:new')}`]);
  });

  test.each([
    [{}, 'needs --usage.prometheus.preset'],
    [{ preset: 'ceems', username: 'ann' }, 'need each other'],
    [{ preset: 'ceems', 'password-file': 'a', 'token-file': 'b' }, 'not both'],
    [{ preset: 'ceems', selector: 'cluster=tiger' }, 'values in quotes'],
    [{ preset: 'ceems', url: 'http://ann:hunter2@127.0.0.1' }, /^(?!.*hunter2).*no password/s],
  ])('%j is refused', (flags, message) => {
    const create = () =>
      new UsageCollector(testContext({ flags: prefixed({ url: 'http://127.0.0.1', ...flags }) }), 60);
    expect(create).toThrow(message);
  });
});
