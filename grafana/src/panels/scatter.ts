import { ScaleDistribution, ScaleDistributionConfigBuilder } from '@grafana/grafana-foundation-sdk/common';
import * as units from '@grafana/grafana-foundation-sdk/units';
import { PanelBuilder, SeriesMapping, type XYSeriesConfig, XYShowMode } from '@grafana/grafana-foundation-sdk/xychart';
import { among } from '../queries/promql.js';
import { DATASOURCE } from '../variables.js';
import { fixedColour, type Heading } from './common.js';
import { DETAIL_LINK, rowsOf } from './rows.js';

export interface Scatter extends Heading {
  readonly unit: string;
  /** An info series for each job to plot. */
  readonly jobs: string;
  readonly requested: string;
  readonly used: string;
}

function against(y: string): { build: () => XYSeriesConfig } {
  return {
    build: () => ({
      name: { fixed: y },
      frame: { matcher: { id: 'byIndex', options: 0 } },
      x: { matcher: { id: 'byName', options: 'Requested' } },
      y: { matcher: { id: 'byName', options: y } },
    }),
  };
}

export function scatter({ title, description, unit, jobs, requested, used }: Scatter): PanelBuilder {
  // A point needs both figures, and a logarithmic axis has no 0.
  const plotted = among(jobs, `${requested} > 0 and ${used} > 0`);
  const labels = { job_id: 'Job', name: 'Name', user: 'User', state: 'State', instance: 'Instance' };
  const inUnit = { id: 'unit', value: unit };
  const { targets, transformations, overrides } = rowsOf([
    ...Object.entries(labels).map(([label, heading]) => ({ title: heading, expression: plotted, label })),
    { title: 'Requested', expression: among(requested, plotted), properties: [inUnit] },
    {
      title: 'Used',
      expression: among(used, plotted),
      properties: [inUnit, fixedColour('blue'), { id: 'links', value: [DETAIL_LINK] }],
    },
    {
      title: 'All of the request',
      // The chart does not take one field for both axes, so the diagonal needs a query that differs.
      expression: among(`1 * ${requested}`, plotted),
      properties: [inUnit, fixedColour('red'), { id: 'custom.show', value: XYShowMode.Lines }],
    },
  ]);
  return new PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATASOURCE)
    .targets(targets)
    .transformations(transformations)
    .overrides(overrides)
    .unit(units.String)
    .mapping(SeriesMapping.Manual)
    .series([against('Used'), against('All of the request')])
    .show(XYShowMode.Points)
    .pointSize({ fixed: 5 })
    .lineWidth(1)
    .scaleDistribution(new ScaleDistributionConfigBuilder().type(ScaleDistribution.Log).log(2))
    .span(12)
    .height(12);
}
