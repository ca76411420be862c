import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Gauge, Histogram, Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { append, compress, EMPTY_PART, finish } from '../../src/prometheus/body.js';
import { writeTable } from '../../src/prometheus/writer.js';
import { acceptsGzip } from '../../src/web/respond.js';
import { parseSamples } from '../support/exporter.js';

const TABLE = {
  labels: { id: ({ id }) => id },
  metrics: [{ name: 'm', help: 'Help.', labels: { name: ({ name }) => name }, value: ({ value }) => value }],
};
const write = async (rows) => Buffer.concat(await writeTable(TABLE, rows)).toString();

test('it gives the same text as prom-client', async () => {
  const name = fc.string({ unit: fc.oneof(fc.constantFrom('"', '\\', '\n', '😀', 'é'), fc.stringMatching(/^[ -~]$/)) });
  const rows = fc.array(fc.record({ name, value: fc.double({ noNaN: true, noDefaultInfinity: true }) }), {
    minLength: 1,
  });
  await fc.assert(
    fc.asyncProperty(rows, async (given) => {
      const all = given.map((row, index) => ({ ...row, id: String(index) }));
      const registry = new Registry();
      const gauge = new Gauge({ name: 'm', help: 'Help.', labelNames: ['id', 'name'], registers: [registry] });
      for (const row of all) gauge.set({ id: row.id, name: row.name }, row.value);
      expect(await write(all)).toBe(await registry.metrics());
    }),
  );
});

test('it gives the same histogram as prom-client', async () => {
  const [registry, described] = [new Registry(), { name: 'h', help: 'Help.', buckets: [1, 10] }];
  const histogram = new Histogram({ ...described, labelNames: ['id'], registers: [registry] });
  for (const value of [1, 0.5, 20]) histogram.observe({ id: 'a' }, value);
  const table = { ...TABLE, metrics: [], histograms: [{ ...described, observed: (row) => row }] };
  const chunks = await writeTable(table, [{ id: 'a', counts: [2, 0, 1], sum: 21.5 }]);
  expect(Buffer.concat(chunks).toString()).toBe(await registry.metrics());
});

test('an unknown value has no series', async () => {
  expect(await write([undefined, Number.NaN, 1 / 0].map((value) => ({ id: '1', name: '', value })))).toBe('');
});

test.each([
  ['😀'.repeat(300), '😀'.repeat(256)],
  [`${'a'.repeat(255)}"tail`, `${'a'.repeat(255)}"`],
  ['\u001b[2J\r', '\ufffd[2J\ufffd'],
  ['"} 1\nforged{a="', '"} 1\nforged{a="'],
])('label %#', async (name, label) => {
  expect(parseSamples(await write([{ id: '1', name, value: 1 }]))).toEqual([
    { name: 'm', labels: { id: '1', name: label }, value: 1 },
  ]);
});

test('parts that were compressed apart make one gzip stream', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(fc.uint8Array({ minLength: 1 }).map(Buffer.from)), { maxLength: 3 }),
      async (parts) => {
        let part = EMPTY_PART;
        for (const chunks of parts) part = await append(part, await compress(chunks));
        const { plain, gzipped } = await finish(part, []);
        expect(Buffer.concat(plain)).toEqual(Buffer.concat(parts.flat()));
        expect(gunzipSync(Buffer.concat(gzipped))).toEqual(Buffer.concat(plain));
      },
    ),
    { numRuns: 50 },
  );
});

test.each([
  ['gzip', true],
  ['br, GZIP;q=0.5', true],
  ['*', true],
  ['gzip;q=0, *', false],
  ['identity', false],
  [undefined, false],
])('Accept-Encoding: %s', (header, expected) => expect(acceptsGzip(header)).toBe(expected));
