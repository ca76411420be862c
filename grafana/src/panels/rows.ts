// Turns several instant queries into one frame with a row per job, node or the like.

import type {
  DashboardLink,
  DataTransformerConfig,
  DynamicConfigValue,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { type DataqueryBuilder, PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { JOB_LABELS } from '../queries/promql.js';
import { query, refIdAt } from './common.js';

export interface Column {
  readonly title: string;
  readonly expression: string;
  /** The label to show. Without one, it shows the value. */
  readonly label?: string;
  readonly properties?: readonly DynamicConfigValue[];
}

export interface Rows {
  readonly targets: DataqueryBuilder[];
  readonly transformations: DataTransformerConfig[];
  readonly overrides: { matcher: { id: string; options: string }; properties: DynamicConfigValue[] }[];
}

const KEY = 'row';

/** It needs the job_id and instance columns. Grafana's own encoding would leave the + of `123+1` to become a space. */
export const DETAIL_LINK: Pick<DashboardLink, 'title' | 'url'> = {
  title: 'Job detail',
  url: `/d/slurm-job?${[
    `\${datasource:queryparam}`,
    `\${cluster:queryparam}`,
    `\${job:queryparam}`,
    `var-instance=\${__data.fields.instance:percentencode}`,
    `var-job_id=\${__data.fields.job_id:percentencode}`,
    `\${__url_time_range}`,
  ].join('&')}`,
};

/** Columns with the same expression share a query. The `key` labels tell one row from another. */
export function rowsOf(columns: readonly Column[], key: readonly string[] = JOB_LABELS): Rows {
  const expressions = [...new Set(columns.map(({ expression }) => expression))];
  const keyLabels = key.map((label) => `"${label}"`).join(', ');
  const targets = expressions.map((expression, index) => {
    const labels = columns.flatMap((column) =>
      column.expression === expression && column.label ? [column.label] : [],
    );
    const keyed = `label_join(${expression}, "${KEY}", "/", ${keyLabels})`;
    return query(`max by (${[KEY, ...labels].join(', ')}) (${keyed})`, index)
      .instant()
      .format(PromQueryFormat.Table);
  });
  const fieldOf = ({ label, expression }: Column): string =>
    label ?? `Value #${refIdAt(expressions.indexOf(expression))}`;
  const byField = (value: (column: Column, index: number) => unknown): Record<string, unknown> =>
    Object.fromEntries(columns.map((column, index) => [fieldOf(column), value(column, index)]));
  return {
    targets,
    transformations: [
      // Not `merge`: one empty result leaves it only the time as a key, and it then compares every row with every other.
      { id: 'joinByField', options: { byField: KEY, mode: 'outer' } },
      {
        id: 'organize',
        options: {
          excludeByName: {},
          includeByName: byField(() => true),
          indexByName: byField((_, index) => index),
          renameByName: byField(({ title }) => title),
        },
      },
    ],
    overrides: columns.flatMap(({ title, properties }) =>
      properties ? [{ matcher: { id: 'byName', options: title }, properties: [...properties] }] : [],
    ),
  };
}
