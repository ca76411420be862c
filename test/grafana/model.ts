// What Grafana does between a dashboard's JSON and a panel, as far as these dashboards need it.

import { readdirSync, readFileSync } from 'node:fs';

const DIRECTORY = new URL('../../grafana/dashboards/', import.meta.url);

export const DASHBOARDS = readdirSync(DIRECTORY).map((name) =>
  JSON.parse(readFileSync(new URL(name, DIRECTORY), 'utf8')),
);

export const dashboardOf = (uid) => DASHBOARDS.find((each) => each.uid === uid);
export const panelOf = (uid, title) => dashboardOf(uid).panels.find((each) => each.title === title);

const BUILT_IN = { __range: '120s', __rate_interval: '60s' };

/** The Prometheus data source's escaping. A variable without a choice is on All. */
export function interpolate(text, dashboard, choices = {}) {
  return text.replace(/\$(\w+)/g, (_, name) => {
    if (name in BUILT_IN) return BUILT_IN[name];
    const variable = dashboard.templating.list.find((each) => each.name === name);
    if (!variable) throw new Error(`${dashboard.uid} has no variable ${name}`);
    if (!(name in choices)) return variable.allValue ?? variable.query;
    if (!variable.multi) return choices[name].replaceAll('\\', '\\\\');
    const values = [choices[name]]
      .flat()
      .map((value) => value.replaceAll('\\', '\\\\\\\\').replace(/[$^*{}[\]+?.()|]/g, '\\\\$&'));
    return values.length === 1 ? values[0] : `(${values.join('|')})`;
  });
}

/** An instant result in table format. An empty one still gives a frame, with no label fields. */
export function frameOf(result, refId, queries) {
  const labels = [...new Set(result.flatMap(({ metric }) => Object.keys(metric).sort()))];
  const field = (name, of) => ({ name, shown: name, values: result.map(of) });
  return [
    field('Time', ({ value }) => value[0] * 1000),
    ...labels.map((label) => field(label, ({ metric }) => metric[label] ?? '')),
    field(queries > 1 ? `Value #${refId}` : 'Value', ({ value }) => Number(value[1])),
  ];
}

/** Each takes and gives frames, and passes every field name in its options to `find`. */
const TRANSFORMATIONS = {
  joinByField(frames, { byField }, find) {
    const keyed = frames.filter((frame) => find(frame, byField));
    const keys = [...new Set(keyed.flatMap((frame) => find(frame, byField).values))];
    const fields = keyed.flatMap((frame) => {
      const key = find(frame, byField);
      const rows = new Map(key.values.map((value, row) => [value, row]));
      if (rows.size < key.values.length) throw new Error('the outer join would drop a row whose key repeats');
      return frame
        .filter((field) => field !== key)
        .map((field) => ({ ...field, values: keys.map((each) => field.values[rows.get(each)]) }));
    });
    // Grafana numbers the fields that share a name, after which no option finds them.
    const repeats = ({ name }) => fields.filter((each) => each.name === name).length > 1;
    const numbered = fields.map((field, index) =>
      repeats(field) ? { ...field, shown: `${field.name} ${index}` } : field,
    );
    return [[{ name: byField, shown: byField, values: keys }, ...numbered]];
  },
  organize([frame], { includeByName, indexByName, renameByName }, find) {
    for (const name of Object.keys({ ...includeByName, ...indexByName, ...renameByName })) find(frame, name);
    return [
      frame
        .filter(({ shown }) => includeByName[shown])
        .sort((a, b) => indexByName[a.shown] - indexByName[b.shown])
        .map((field) => ({ ...field, shown: renameByName[field.shown] ?? field.shown })),
    ];
  },
  sortBy([frame], { sort: [{ field, desc }] }, find) {
    const by = find(frame, field)?.values;
    if (!by) return [frame];
    const order = [...by.keys()].sort((a, b) => (desc ? -1 : 1) * (Number(by[a] > by[b]) - Number(by[a] < by[b])));
    return [frame.map((each) => ({ ...each, values: order.map((row) => each.values[row]) }))];
  },
};

export function linksOf(panel) {
  return panel.fieldConfig.overrides
    .flatMap(({ properties }) => properties)
    .flatMap(({ id, value }) => (id === 'links' ? value : []));
}

const FIELD_IN_LINK = /\$\{__data\.fields\.(\w+)(?::(\w+))?\}/g;

/** The rows that a panel gets, and for each field that its JSON names, whether it was there at that step. */
export function transform(panel, frames) {
  const named = new Map();
  const finder =
    (step, property = 'shown') =>
    (frame, name) => {
      const field = frame.find((each) => each[property] === name);
      named.set(`${step} ${name}`, named.get(`${step} ${name}`) || field !== undefined);
      return field;
    };
  const [frame] = panel.transformations.reduce(
    (before, { id, options }) => TRANSFORMATIONS[id](before, options, finder(id)),
    frames,
  );
  for (const { matcher } of panel.fieldConfig.overrides) finder('override')(frame, matcher.options);
  for (const { x, y } of panel.options.series ?? [])
    for (const axis of [x, y]) finder('axis')(frame, axis.matcher.options);
  // A renamed field keeps its name, and a link looks for that first.
  const inLink = finder('link', 'name');
  const [link] = linksOf(panel);
  const rows = (frame[0]?.values ?? []).map((_, row) => ({
    ...Object.fromEntries(frame.map(({ shown, values }) => [shown, values[row]])),
    link: link?.url.replace(FIELD_IN_LINK, (_, name, format) =>
      (format === 'percentencode' ? encodeURIComponent : encodeURI)(inLink(frame, name)?.values[row]),
    ),
  }));
  return { rows, named };
}
