export interface Row {
  readonly seconds: number;
  readonly fraction: number;
}

export type Trace = readonly Row[];

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Spreadsheets on Windows save "Unicode text" as UTF-16. */
export function decode(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  return new TextDecoder().decode(bytes);
}

/** Reads `seconds,fraction` rows. An error names the file and the line. */
export function parseTrace(text: string, name: string): Trace {
  const rows: Row[] = [];
  let mayBeHeader = true;
  for (const [index, raw] of text.split(/\r\n|\r|\n/).entries()) {
    const line = raw.trim();
    if (/^[\s,;"]*$|^#|^sep=.$/.test(line)) continue;

    const fields = split(line);
    const problem = (reason: string): Error => new Error(`${name}, line ${index + 1}: ${reason}, but found "${line}"`);
    const isHeader = mayBeHeader && fields.every((field) => /^\p{L}/u.test(field));
    mayBeHeader = false;
    if (isHeader && /fraction/i.test(fields[0] ?? '')) throw problem('expected seconds as the first column');
    if (isHeader) continue;

    if (fields.length !== 2 || !fields.every((field) => NUMBER.test(field) && Number.isFinite(Number(field)))) {
      throw problem('expected two plain numbers, seconds and fraction');
    }
    const row: Row = { seconds: Number(fields[0]), fraction: Number(fields[1]) };
    if (row.fraction < 0 || row.fraction > 1) throw problem('expected a fraction from 0 to 1');
    if (row.seconds < (rows.at(-1)?.seconds ?? 0)) throw problem('expected seconds that count up from 0');
    rows.push(row);
  }
  if (rows.length === 0) throw new Error(`${name}: no seconds,fraction rows`);
  return rows;
}

function split(line: string): string[] {
  const separator = /[;\t]/.exec(line)?.[0] ?? ',';
  const fields = line.split(separator).map((field) => field.trim().replace(/^"(.*)"$/, '$1'));
  while (fields.at(-1) === '') fields.pop();
  return separator === ',' ? fields : fields.map((field) => field.replace(',', '.'));
}
