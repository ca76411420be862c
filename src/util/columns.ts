import stringWidth from 'string-width';
import { cut, printable } from './text.js';

export interface Column<Row> {
  readonly title: string;
  /** Any text: control characters are replaced here. */
  readonly text: (row: Row) => string;
  /** Default: left. */
  readonly align?: 'left' | 'right';
  /** Where room is short, the lowest goes first. Default: it is never dropped. */
  readonly importance?: number;
  /** Its cells may be cut down to this width before any column is dropped. Default: they are never cut. */
  readonly minWidth?: number;
  /** Longer cells are cut even where there is room. */
  readonly maxWidth?: number;
  /** Adds colour to a cell that has been measured and cut. */
  readonly paint?: (text: string, row: Row) => string;
}

export interface Layout<Row> {
  readonly header: string;
  /** The titles of the columns that did not fit. */
  readonly dropped: readonly string[];
  line(row: Row): string;
}

interface Sized<Row> {
  readonly column: Column<Row>;
  readonly natural: number;
  width: number;
}

const GAP = '  ';
/** Node 20 takes quadratic time to segment a string, and no terminal shows a longer cell. */
const LONGEST_CELL = 1024;
const graphemes = new Intl.Segmenter();

function cellText<Row>(column: Column<Row>, row: Row): string {
  return printable(cut(column.text(row), LONGEST_CELL));
}

/** At most `width` terminal cells, ending in `…` where it was cut. */
export function cutToWidth(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  let [kept, room] = ['', width - 1];
  for (const { segment } of graphemes.segment(text)) {
    room -= stringWidth(segment);
    if (room < 0) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Breaks at spaces. Lines after the first begin with `indent`, and a word that is too long sticks out. */
export function wrap(text: string, width: number, indent = ''): string {
  const [first = '', ...words] = text.split(' ');
  let [done, line] = ['', first];
  for (const word of words) {
    if (stringWidth(`${line} ${word}`) <= width) line += ` ${word}`;
    else [done, line] = [`${done}${line}\n`, indent + word];
  }
  return done + line;
}

function measure<Row>(column: Column<Row>, rows: readonly Row[]): Sized<Row> {
  let widest = stringWidth(column.title);
  for (const row of rows) widest = Math.max(widest, stringWidth(cellText(column, row)));
  const natural = Math.min(widest, column.maxWidth ?? widest);
  return { column, natural, width: Math.min(natural, column.minWidth ?? natural) };
}

function fit<Row>(all: readonly Sized<Row>[], available: number): Sized<Row>[] {
  const kept = new Set(all);
  let spare = all.reduce((rest, { width }) => rest - width - GAP.length, available + GAP.length);
  const droppable = all.filter(({ column }) => column.importance !== undefined);
  for (const each of droppable.sort((a, b) => (a.column.importance ?? 0) - (b.column.importance ?? 0))) {
    if (spare >= 0) break;
    kept.delete(each);
    spare += each.width + GAP.length;
  }
  for (const each of kept) {
    const growth = Math.max(Math.min(each.natural - each.width, spare), 0);
    each.width += growth;
    spare -= growth;
  }
  return [...kept];
}

function pad<Row>({ column, width }: Sized<Row>, text: string, paint?: (text: string) => string): string {
  const shown = cutToWidth(text, width);
  const padding = ' '.repeat(Math.max(width - stringWidth(shown), 0));
  const painted = paint?.(shown) ?? shown;
  return column.align === 'right' ? padding + painted : painted + padding;
}

/** Fits columns into `width` terminal cells, which may be Infinity. Rows are measured now and rendered on demand. */
export function layOut<Row>(columns: readonly Column<Row>[], rows: readonly Row[], width: number): Layout<Row> {
  const kept = fit(
    columns.map((column) => measure(column, rows)),
    width,
  );
  const join = (cell: (sized: Sized<Row>) => string): string => kept.map(cell).join(GAP).trimEnd();
  return {
    header: join((sized) => pad(sized, sized.column.title)),
    dropped: columns.filter((column) => !kept.some((sized) => sized.column === column)).map(({ title }) => title),
    line: (row) =>
      join((sized) => {
        const { paint } = sized.column;
        return pad(sized, cellText(sized.column, row), paint && ((text) => paint(text, row)));
      }),
  };
}
