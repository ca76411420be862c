import { readFileSync } from 'node:fs';
import * as units from '@grafana/grafana-foundation-sdk/units';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { CATALOGUE } from '../../src/metrics/catalogue.js';
import { DASHBOARDS, dashboardOf, linksOf, panelOf } from './dashboards.js';

const LABELS_OF = new Map([
  ...['up', 'scrape_samples_scraped', 'process_resident_memory_bytes', 'process_cpu_seconds_total'].map((name) => [
    name,
    [],
  ]),
  ...Object.values(CATALOGUE)
    .flat()
    .flatMap(({ name, type, labels }) =>
      type === 'histogram' ? ['bucket', 'sum', 'count'].map((part) => [`${name}_${part}`, labels]) : [[name, labels]],
    ),
]);
const SCOPE = 'cluster=~"$cluster", job=~"$job", instance=~"$instance"';

const selectorsIn = (expression) => [...expression.matchAll(/([\w:]+)\{([^}]*)\}/g)];

describe.each(DASHBOARDS)('$title', ({ uid, panels, templating }) => {
  const expressions = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
  const queried = templating.list.filter(({ type }) => type === 'query');

  it('takes its data source from a variable', () => {
    expect(templating.list[0]).toMatchObject({ name: 'datasource', type: 'datasource', query: 'prometheus' });
    for (const each of [...panels, ...panels.flatMap(({ targets }) => targets), ...queried]) {
      expect(each.datasource.uid).toBe('$datasource');
    }
  });

  it('has multi-select filters whose All does not list every value', () => {
    expect(queried.map(({ name }) => name)).toEqual(expect.arrayContaining(['job', 'instance']));
    for (const variable of queried) {
      expect(variable).toMatchObject({ multi: true, includeAll: true, allValue: expect.stringMatching(/^\.[*+]$/) });
    }
  });

  it('has core panels, each with a title, a description and units that Grafana knows', () => {
    for (const { type, title, description, fieldConfig } of panels) {
      expect(['table', 'stat', 'timeseries', 'bargauge', 'xychart']).toContain(type);
      expect(title && description, title).toBeTruthy();
      const overridden = fieldConfig.overrides.flatMap(({ properties }) =>
        properties.filter(({ id }) => id === 'unit'),
      );
      for (const unit of [fieldConfig.defaults.unit, ...overridden.map(({ value }) => value)]) {
        expect(Object.values(units), title).toContain(unit);
      }
    }
  });

  it('gives each figure in a table or a scatter plot a unit of its own', () => {
    for (const { transformations, fieldConfig } of panels.filter((each) => each.transformations)) {
      const { renameByName } = transformations.find(({ id }) => id === 'organize').options;
      const figures = Object.entries(renameByName).flatMap(([name, title]) =>
        name.startsWith('Value') ? [title] : [],
      );
      const withUnit = fieldConfig.overrides.filter(({ properties }) => properties.some(({ id }) => id === 'unit'));
      expect(withUnit.map(({ matcher }) => matcher.options)).toEqual(figures);
      expect(fieldConfig.defaults.unit).toBe('string');
    }
  });

  it('keeps its panels within the grid', () => {
    for (const { gridPos, title } of panels) expect(gridPos.x + gridPos.w, title).toBeLessThanOrEqual(24);
  });

  it('selects only metrics and labels that the exporter has, within the chosen exporters', () => {
    for (const expression of expressions) {
      expect(expression).not.toMatch(/slurm[\w:]*(?![\w:{])/);
      for (const [, metric, matchers] of selectorsIn(expression)) {
        expect([...LABELS_OF.keys()]).toContain(metric);
        expect(matchers).toContain(SCOPE);
        // The project filter relies on slurm_job_info not having that label.
        const known = [...LABELS_OF.get(metric), ...(metric === 'slurm_job_info' ? ['project'] : [])];
        for (const [, label] of matchers.replace(SCOPE, '').matchAll(/(\w+)[=!]~?=?"/g)) expect(known).toContain(label);
      }
    }
  });

  it('takes rates over $__rate_interval', () => {
    for (const expression of expressions) expect(expression).not.toMatch(/\brate\([^[]*\[(?!\$__rate_interval\])/);
  });

  it('draws no line per job unless one job is chosen', () => {
    const drawn = panels.filter(({ type }) => type === 'timeseries').flatMap(({ targets }) => targets);
    for (const [, metric, matchers] of drawn.flatMap(({ expr }) => selectorsIn(expr))) {
      if (LABELS_OF.get(metric).includes('job_id')) expect(matchers).toContain('job_id="$job_id"');
    }
  });

  it('overrides only queries that exist', () => {
    for (const { fieldConfig, targets } of panels.filter((each) => !each.transformations)) {
      for (const { matcher } of fieldConfig.overrides) {
        expect(targets.map(({ refId }) => ({ id: 'byFrameRefID', options: refId }))).toContainEqual(matcher);
      }
    }
  });

  it('links only to dashboards and variables that exist', () => {
    const names = (dashboard) => dashboardOf(dashboard).templating.list.map(({ name }) => name);
    for (const { url } of panels.flatMap(linksOf)) {
      const target = /^\/d\/([\w-]+)\?/.exec(url)[1];
      for (const [, name] of url.matchAll(/var-(\w+)=/g)) expect(names(target)).toContain(name);
      for (const [, name] of url.matchAll(/\{(\w+):queryparam\}/g)) {
        expect(names(uid)).toContain(name);
        expect(names(target)).toContain(name);
      }
    }
  });
});

it("keeps the scatter plots from Grafana's migration of old XY charts", () => {
  const plots = dashboardOf('slurm-queue').panels.filter(({ type }) => type === 'xychart');
  expect(plots.map(({ pluginVersion }) => Number.parseFloat(pluginVersion) >= 11.1)).toEqual([true, true]);
});

it('shows the ETA in red when it passes the limit', () => {
  const { overrides } = panelOf('slurm-jobs', 'Running jobs').fieldConfig;
  expect(overrides.find(({ matcher }) => matcher.options === 'ETA past limit').properties).toEqual(
    expect.arrayContaining([
      { id: 'color', value: { mode: 'fixed', fixedColor: 'red' } },
      { id: 'custom.cellOptions', value: { type: 'color-text' } },
    ]),
  );
});

it('provisions what the compose file mounts and sets', () => {
  const read = (path) => parse(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'));
  const { volumes, environment } = read('deploy/compose/compose.yaml').services.grafana;
  const [provider] = read('grafana/provisioning/dashboards/slurm.yml').providers;
  const [source] = read('grafana/provisioning/datasources/prometheus.yml').datasources;
  expect(volumes).toContain(`../../grafana/dashboards:${provider.options.path}:ro`);
  expect(Object.keys(environment).map((name) => `\${${name}}`)).toContain(source.url);
});
