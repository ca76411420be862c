import { forEachPaced } from '../util/pace.js';
import { cut } from '../util/text.js';
import { Chunks } from './chunks.js';
import { type Description, describe, type Histogram, type Labels, type Metric, type Table } from './table.js';

const MAX_LABEL_CHARACTERS = 256;
const NEEDS_CARE = /["\\\p{Cc}]/u;
const ESCAPES: Record<string, string> = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\t': '\t' };

/** Writes one row's series of a metric. `key` holds the labels that all of the row's series have. */
type SeriesWriter<Row> = (row: Row, key: Buffer, out: Chunks) => void;

/** Other control characters are legal here, but would act on the terminal of whoever runs curl. */
function labelValue(text: string): string {
  const value = cut(text, MAX_LABEL_CHARACTERS);
  return NEEDS_CARE.test(value) ? value.replace(/["\\\p{Cc}]/gu, (character) => ESCAPES[character] ?? '\ufffd') : value;
}

function labelWriter<Row>(labels: Labels<Row>, isFirst: boolean): (row: Row) => string {
  const entries = Object.entries(labels).map(([name, of], index) => ({
    start: `${isFirst && index === 0 ? '' : ','}${name}="`,
    of,
  }));
  return (row) => {
    let text = '';
    for (const { start, of } of entries) text += `${start}${labelValue(of(row))}"`;
    return text;
  };
}

function metricWriter<Row>({ name, labels, value }: Metric<Row>, hasKey: boolean): SeriesWriter<Row> {
  const moreOf = labels && labelWriter(labels, !hasKey);
  const [open, close] = hasKey || labels ? [Buffer.from(`${name}{`), '} '] : [Buffer.from(name), ' '];
  return (row, key, out) => {
    const sample = value(row);
    if (sample === undefined || !Number.isFinite(sample)) return;
    out.addBytes(open);
    out.addBytes(key);
    if (moreOf) out.add(moreOf(row));
    out.addAscii(close);
    out.addAscii(String(sample));
    out.addAscii('\n');
  };
}

function histogramWriter<Row>({ name, buckets, observed }: Histogram<Row>): SeriesWriter<Row> {
  return (row, key, out) => {
    const { counts, sum } = observed(row) ?? {};
    if (!counts) return;
    const labels = key.toString();
    let total = 0;
    for (const [index, count] of counts.entries()) {
      total += count;
      out.add(`${name}_bucket{le="${buckets[index] ?? '+Inf'}",${labels}} ${total}\n`);
    }
    out.add(`${name}_sum{${labels}} ${sum}\n${name}_count{${labels}} ${total}\n`);
  };
}

/**
 * Writes a table in Prometheus's text format. prom-client would do this in one call that blocks; this yields as it goes.
 * It visits each row once, while that is in the processor's cache. A metric without series is left out.
 */
export async function writeTable<Row>(table: Table<Row>, rows: readonly Row[]): Promise<Buffer[]> {
  const keyOf = labelWriter(table.labels, true);
  const writers = [
    ...table.metrics.map((metric) => metricWriter(metric, Object.keys(table.labels).length > 0)),
    ...(table.histograms ?? []).map(histogramWriter),
  ].map((write) => ({ write, out: new Chunks() }));
  await forEachPaced(rows, (row) => {
    const key = Buffer.from(keyOf(row));
    for (const { write, out } of writers) write(row, key, out);
  });
  return describe(table).flatMap(({ name, help, type }, index) => {
    const series = writers[index]?.out.end() ?? [];
    return series.length > 0 ? [Buffer.from(`# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`), ...series] : [];
  });
}

/** Series that are made from `Data`. */
export interface TableOf<Data> {
  /** Where they stand in the reference. */
  readonly heading: string;
  readonly metrics: readonly Description[];
  write(data: Data): Promise<Buffer[]>;
}

export function tableOf<Data, Row>(
  heading: string,
  table: Table<Row>,
  rowsOf: (data: Data) => readonly Row[] | Promise<readonly Row[]>,
): TableOf<Data> {
  return { heading, metrics: describe(table), write: async (data) => writeTable(table, await rowsOf(data)) };
}
