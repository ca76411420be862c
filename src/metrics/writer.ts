import { forEachPaced } from '../util/pace.js';
import { cut } from '../util/text.js';
import type { Labels, Table } from './table.js';

export const MAX_LABEL_CHARACTERS = 256;
const CHUNK_CHARACTERS = 2 ** 16;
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

/**
 * Writes a table in Prometheus's text format. prom-client would do this in one call that blocks for
 * about a second at 10,000 jobs; this yields as it goes. A metric without series is left out.
 */
export async function writeTable<Row>(table: Table<Row>, rows: readonly Row[]): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  const keyOf = labelWriter(table.labels);
  const keyed: [Row, string][] = [];
  await forEachPaced(rows, (row) => keyed.push([row, keyOf(row)]));

  let text = '';
  for (const { name, help, type = 'gauge', labels, value } of table.metrics) {
    const moreOf = labels && labelWriter(labels);
    let header = `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
    await forEachPaced(keyed, ([row, key]) => {
      const sample = value(row);
      if (sample === undefined || !Number.isFinite(sample)) return;
      const all = moreOf ? `${key}${key && ','}${moreOf(row)}` : key;
      text += all ? `${header}${name}{${all}} ${sample}\n` : `${header}${name} ${sample}\n`;
      header = '';
      if (text.length < CHUNK_CHARACTERS) return;
      chunks.push(Buffer.from(text));
      text = '';
    });
  }
  if (text) chunks.push(Buffer.from(text));
  return chunks;
}
