import { BarGaugeDisplayMode, BarGaugeValueMode, TableCellDisplayMode } from '@grafana/grafana-foundation-sdk/common';
import { type DynamicConfigValue, FieldColorModeId } from '@grafana/grafana-foundation-sdk/dashboard';
import { PanelBuilder } from '@grafana/grafana-foundation-sdk/table';
import * as units from '@grafana/grafana-foundation-sdk/units';
import { EXPORTER_LABELS } from '../queries/promql.js';
import { DATASOURCE } from '../variables.js';
import { colours, type Heading } from './common.js';
import { type Column, rowsOf } from './rows.js';

export interface Table extends Heading {
  readonly height: number;
  readonly columns: readonly Column[];
  /** The labels that tell the rows of one exporter apart. Without them, a row is a job. */
  readonly per?: readonly string[];
}

export const COLOURED_TEXT: DynamicConfigValue = {
  id: 'custom.cellOptions',
  value: { type: TableCellDisplayMode.ColorText },
};

export function text(title: string, expression: string, label: string, ...properties: DynamicConfigValue[]): Column {
  return { title, expression, label, ...(properties.length > 0 && { properties }) };
}

export function figure(title: string, expression: string, unit: string, ...properties: DynamicConfigValue[]): Column {
  return { title, expression, properties: [{ id: 'unit', value: unit }, ...properties] };
}

export function duration(title: string, expression: string, ...properties: DynamicConfigValue[]): Column {
  return figure(title, expression, units.DurationInDaysHoursMinutesSeconds, ...properties);
}

/** Grafana's times are in milliseconds. */
export function moment(title: string, seconds: string): Column {
  return figure(title, `1000 * (${seconds})`, units.DatetimeISONotToday, { id: 'custom.minWidth', value: 170 });
}

export function gauge(title: string, ratio: string, colour: string): Column {
  const cell = {
    type: TableCellDisplayMode.Gauge,
    mode: BarGaugeDisplayMode.Basic,
    valueDisplayMode: BarGaugeValueMode.Text,
  };
  return figure(
    title,
    ratio,
    units.PercentUnit,
    { id: 'custom.cellOptions', value: cell },
    { id: 'custom.minWidth', value: 150 },
    { id: 'min', value: 0 },
    { id: 'max', value: 1 },
    { id: 'decimals', value: 1 },
    { id: 'color', value: { mode: FieldColorModeId.Thresholds } },
    { id: 'thresholds', value: colours(colour).build() },
  );
}

export function table({ title, description, height, width, columns, per }: Table): PanelBuilder {
  const { targets, transformations, overrides } = rowsOf(columns, per && [...EXPORTER_LABELS, ...per]);
  return (
    new PanelBuilder()
      .title(title)
      .description(description)
      .datasource(DATASOURCE)
      .targets(targets)
      .transformations(transformations)
      .overrides(overrides)
      // With any other unit, an id or a name made of digits is formatted as a number, in links too.
      .unit(units.String)
      .minWidth(110)
      .span(width ?? 24)
      .height(height)
  );
}

/** Grafana sorts by one field only, and keeps the order of ties. */
export function sortBy(field: string, desc = false): { id: string; options: unknown } {
  return { id: 'sortBy', options: { sort: [{ field, desc }] } };
}
