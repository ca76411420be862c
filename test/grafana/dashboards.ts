// The shipped dashboards, and their queries as Grafana would send them.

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

export function linksOf(panel) {
  return panel.fieldConfig.overrides
    .flatMap(({ properties }) => properties)
    .flatMap(({ id, value }) => (id === 'links' ? value : []));
}
