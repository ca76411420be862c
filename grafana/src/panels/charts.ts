import { PanelBuilder as BarsBuilder } from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import { FieldColorBuilder, FieldColorModeId } from '@grafana/grafana-foundation-sdk/dashboard';
import type { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as GraphBuilder } from '@grafana/grafana-foundation-sdk/timeseries';
import { DATASOURCE } from '../variables.js';
import { colours, type Heading, query, UNKNOWN } from './common.js';

export interface Chart extends Heading {
  readonly unit: string;
  /** Expressions by their legend. */
  readonly series: Readonly<Record<string, string>>;
}

function targets({ series }: Chart): DataqueryBuilder[] {
  return Object.entries(series).map(([legend, expression], index) => query(expression, index).legendFormat(legend));
}

function headed<Panel extends StatBuilder | BarsBuilder | GraphBuilder>(panel: Panel, chart: Chart): Panel {
  panel.title(chart.title).description(chart.description).datasource(DATASOURCE).unit(chart.unit);
  return panel;
}

/** Its queries are instant, because the last value of a range would pass off an old figure as current. */
function current<Panel extends StatBuilder | BarsBuilder>(panel: Panel, chart: Chart): Panel {
  headed(panel, chart)
    .targets(targets(chart).map((target) => target.instant()))
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']))
    .colorScheme(new FieldColorBuilder().mode(FieldColorModeId.Thresholds))
    .noValue(UNKNOWN);
  return panel;
}

export function stat(chart: Chart): StatBuilder {
  return current(new StatBuilder(), chart)
    .graphMode(common.BigValueGraphMode.None)
    .thresholds(colours('text'))
    .span(chart.width ?? 6)
    .height(4);
}

export function bars(chart: Chart): BarsBuilder {
  return current(new BarsBuilder(), chart)
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .thresholds(colours('blue'))
    .min(0)
    .decimals(0)
    .span(chart.width ?? 12)
    .height(8);
}

export function graph(chart: Chart): GraphBuilder {
  return headed(new GraphBuilder(), chart)
    .targets(targets(chart).map((target) => target.range()))
    .legend(new common.VizLegendOptionsBuilder().showLegend(true))
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    )
    .spanNulls(false)
    .min(0)
    .span(chart.width ?? 12)
    .height(8);
}

export function stackedGraph(chart: Chart): GraphBuilder {
  return graph(chart).stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal)).fillOpacity(30);
}
