import { gunzipSync } from 'node:zlib';
import { COLLECTORS } from '../../src/collectors/index.js';
import { bodyOf } from '../../src/prometheus/body.js';
import { testContext } from './context.js';
import { parseSamples } from './exporter.js';

/** The series that tables make of their data. */
export async function seriesOf(tables, data) {
  const sections = await Promise.all(tables.map((table) => table.createWriter().write(data)));
  const samples = parseSamples(gunzipSync(Buffer.concat(bodyOf(sections.flat()).gzipped)).toString());
  const all = (name, labels = {}) =>
    samples.filter(
      (each) => each.name === name && Object.entries(labels).every(([key, value]) => each.labels[key] === value),
    );
  return { all, values: (name, labels) => all(name, labels).map(({ value }) => value) };
}

/** One of the real collectors. `round` runs it, and gives its series. */
export function collectorOn(name, options) {
  const [context, definition] = [testContext(options), COLLECTORS.find((each) => each.name === name)];
  const collector = definition.create(context, 60);
  const round = async () => {
    await context.collect(name, collector);
    return seriesOf(definition.tables, context.store.snapshot[name]);
  };
  return { context, round, check: () => definition.check(context.store.snapshot[name]) };
}
