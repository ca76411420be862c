import type { DataSourceRef } from '@grafana/grafana-foundation-sdk/common';
import {
  DatasourceVariableBuilder,
  QueryVariableBuilder,
  VariableRefresh,
  VariableSort,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { selecting } from './queries/promql.js';

export const DATASOURCE: DataSourceRef = { type: 'prometheus', uid: '$datasource' };

/** Its All also matches series without the label. */
export function filter(label: string, title: string, selector: string): QueryVariableBuilder {
  return (
    new QueryVariableBuilder(label)
      .label(title)
      .datasource(DATASOURCE)
      .query(`label_values(${selector}, ${label})`)
      // Grafana escapes a value for use in a regular expression, but would let these end the PromQL string.
      .regex('/^[^"\\n]+$/')
      .allowCustomValue(false)
      .refresh(VariableRefresh.OnTimeRangeChanged)
      .sort(VariableSort.AlphabeticalCaseInsensitiveAsc)
      .multi(true)
      .includeAll(true)
      .allValue('.*')
      .current({ text: ['All'], value: ['$__all'] })
  );
}

export function exporterVariables(): (DatasourceVariableBuilder | QueryVariableBuilder)[] {
  const exporters = 'slurm_exporter_build_info';
  return [
    new DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'),
    filter('cluster', 'Cluster', exporters),
    filter('job', 'Scrape job', `${exporters}{cluster=~"$cluster"}`).allValue('.+'),
    filter('instance', 'Instance', `${exporters}{cluster=~"$cluster", job=~"$job"}`).allValue('.+'),
  ];
}

/** The queue's series are far fewer than the jobs', and each names a single partition. */
export function queueFilter(label: string, title: string): QueryVariableBuilder {
  return filter(label, title, selecting()('slurm_queue_jobs'));
}
