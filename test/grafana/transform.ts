// Passes query results through a panel's transformations, with Grafana's own code.

import { createRequire } from 'node:module';
import { vi } from 'vitest';
import { linksOf } from './dashboards.js';

// The package is written for a browser. It touches these globals, and Node can load only its CommonJS build.
vi.stubGlobal('window', { addEventListener() {}, localStorage: { getItem() {} } });
vi.stubGlobal('document', {});
vi.stubGlobal('navigator', { languages: ['en'] });
const {
  createDataFrame,
  createTheme,
  fieldMatchers,
  getDisplayProcessor,
  getFieldDisplayName,
  getFieldDisplayValuesProxy,
  standardTransformers,
  standardTransformersRegistry,
  transformDataFrame,
} = createRequire(import.meta.url)('@grafana/data');

// Grafana's application fills this registry at its start.
standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(standardTransformers))].map((transformation) => ({ ...transformation, transformation })),
);

const FIELD_IN_LINK = /\$\{__data\.fields\.(\w+)(?::(\w+))?\}/g;

/** An instant result as the Prometheus data source gives it in table format. An empty one has no label fields. */
export function frameOf(result, refId, queries) {
  const labels = [...new Set(result.flatMap(({ metric }) => Object.keys(metric).sort()))];
  const field = (name, type, of) => ({ name, type, values: result.map(of) });
  const fields = [
    field('Time', 'time', ({ value }) => value[0] * 1000),
    ...labels.map((label) => field(label, 'string', ({ metric }) => metric[label] ?? '')),
    field(queries > 1 ? `Value #${refId}` : 'Value', 'number', ({ value }) => Number(value[1])),
  ];
  return createDataFrame({ refId, fields });
}

function apply(transformation, frames) {
  return new Promise((next, error) => transformDataFrame([transformation], frames).subscribe({ next, error }));
}

function fieldsNamedBy({ options: { byField, includeByName, indexByName, renameByName, sort = [] } }) {
  const organized = Object.keys({ ...includeByName, ...indexByName, ...renameByName });
  return [...(byField ? [byField] : []), ...organized, ...sort.map(({ field }) => field)];
}

function hasField(frames, { id, options }) {
  const matches = fieldMatchers.get(id).get(options);
  return frames.some((frame) => frame.fields.some((field) => matches(field, frame, frames)));
}

/** Grafana's join would silently drop a row whose key repeats. */
function requireUniqueKeys(frames, key) {
  for (const { refId, fields } of frames) {
    const keys = fields.find(({ name }) => name === key)?.values ?? [];
    if (new Set(keys).size < keys.length) throw new Error(`query ${refId} gives two rows with one key`);
  }
}

/** The rows that a panel gets, and for each field that its JSON names, whether it was there at that step. */
export async function transform(panel, queried) {
  const named = new Map();
  let frames = queried;
  for (const transformation of panel.transformations) {
    const { id, options } = transformation;
    if (id === 'joinByField') requireUniqueKeys(frames, options.byField);
    for (const name of fieldsNamedBy(transformation)) {
      // `byName` would also accept the name that a field had before Grafana numbered or renamed it.
      named.set(`${id} ${name}`, hasField(frames, { id: 'byRegexp', options: `^${name}$` }));
    }
    frames = await apply(transformation, frames);
  }
  const axes = (panel.options.series ?? []).flatMap(({ x, y }) => [x, y]);
  for (const { matcher } of [...panel.fieldConfig.overrides, ...axes]) {
    named.set(`matcher ${matcher.options}`, hasField(frames, matcher));
  }

  const [frame = createDataFrame({ fields: [] })] = frames;
  const display = getDisplayProcessor({ field: { config: panel.fieldConfig.defaults }, theme: createTheme() });
  const displayed = { ...frame, fields: frame.fields.map((field) => ({ ...field, display })) };
  const linkAt = (rowIndex) =>
    linksOf(panel)[0]?.url.replace(FIELD_IN_LINK, (_, name, format) => {
      const value = getFieldDisplayValuesProxy({ frame: displayed, rowIndex })[name];
      named.set(`link ${name}`, value !== undefined);
      return (format === 'percentencode' ? encodeURIComponent : encodeURI)(value);
    });
  const rows = Array.from({ length: frame.length }, (_, row) => ({
    ...Object.fromEntries(frame.fields.map((field) => [getFieldDisplayName(field, frame, frames), field.values[row]])),
    link: linkAt(row),
  }));
  return { rows, named };
}
