import { forEachPaced } from '../util/pace.js';
import { cut } from '../util/text.js';
import { Chunks } from './body.js';
import type { Histogram, Labels, Table } from './table.js';

export const MAX_LABEL_CHARACTERS = 256;
const NEEDS_CARE = /["\\\p{Cc}]/u;
const ESCAPES: Record<string, string> = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\t': '\t' };

/** Other control characters are legal here, but would act on the terminal of whoever runs curl. */
function labelValue(text: string): string {
  const value = cut(text, MAX_LABEL_CHARACTERS);
  return NEEDS_CARE.test(value) ? value.replace(/["\\\p{Cc}]/gu, (character) => ESCAPES[character] ?? '\ufffd') : value;
}

function labelWriter<Row>(labels: Labels<Row> = {}): (row: Row) => string {
  const entries = Object.entries(labels);
  return (row) => entries.map(([name, of]) => `${name}="${labelValue(of(row))}"`).join(',');
}

function histogramLines<Row>({ name, buckets, observed }: Histogram<Row>, row: Row, key: string): string {
  const { counts, sum } = observed(row) ?? {};
  if (!counts) return '';
  let [text, total] = ['', 0];
  for (const [index, count] of counts.entries()) {
    total += count;
    text += `${name}_bucket{le="${buckets[index] ?? '+Inf'}",${key}} ${total}\n`;
  }
  return `${text}${name}_sum{${key}} ${sum}\n${name}_count{${key}} ${total}\n`;
}

/**
 * Writes a table in Prometheus's text format. prom-client would do this in one call that blocks for
 * about a second at 10,000 jobs; this yields as it goes. A metric without series is left out.
 */
export async function writeTable<Row>(table: Table<Row>, rows: readonly Row[]): Promise<Buffer[]> {
  const chunks = new Chunks();
  const keyOf = labelWriter(table.labels);
  const keyed: [Row, string][] = [];
  await forEachPaced(rows, (row) => keyed.push([row, keyOf(row)]));

  const write = (
    name: string,
    help: string,
    type: string,
    linesOf: (row: Row, key: string) => string,
  ): Promise<void> => {
    let header = `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
    return forEachPaced(keyed, ([row, key]) => {
      const lines = linesOf(row, key);
      if (lines === '') return;
      chunks.add(header + lines);
      header = '';
    });
  };
  for (const { name, help, type = 'gauge', labels, value } of table.metrics) {
    const moreOf = labels && labelWriter(labels);
    await write(name, help, type, (row, key) => {
      const sample = value(row);
      if (sample === undefined || !Number.isFinite(sample)) return '';
      const all = moreOf ? `${key}${key && ','}${moreOf(row)}` : key;
      return all ? `${name}{${all}} ${sample}\n` : `${name} ${sample}\n`;
    });
  }
  for (const histogram of table.histograms ?? []) {
    await write(histogram.name, histogram.help, 'histogram', (row, key) => histogramLines(histogram, row, key));
  }
  return chunks.end();
}
