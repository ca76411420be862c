import { groupBy } from '../../util/collections.js';
import type { TextColumn } from './table.js';
import { formatCount } from './units.js';

export const FIRST_COLOUR = '#3f83d8';
const COLOURS = [FIRST_COLOUR, '#f08c1e', '#e0474c', '#2ca678', '#9a6bd6', '#d4b80f', '#e377c2', '#22b8cf', '#a0694b'];
const OTHERS_COLOUR = '#8d95a3';

/** Jobs that are drawn in one colour, which also tells the groups apart. */
export interface Group {
  /** Names it in the address. */
  readonly key: string;
  readonly label: string;
  readonly colour: string;
  readonly rows: readonly number[];
}

/** A value keeps its colour when the axes change, and also when the filters do if there are colours for all. */
export function groupsOf({ values }: TextColumn, filtered: readonly number[], rows: readonly number[]): Group[] {
  const counted = new Set(values).size <= COLOURS.length ? values : filtered.map((row) => values[row] ?? '');
  const ranked = [...groupBy(counted, (value) => value)].sort(([, a], [, b]) => b.length - a.length);
  const named = ranked.slice(0, COLOURS.length).map(([value]) => value);
  const byRank = groupBy(rows, (row) => named.indexOf(values[row] ?? ''));
  const groups = named.map((value, rank) => ({
    key: value,
    label: value || '(empty)',
    colour: COLOURS[rank] ?? OTHERS_COLOUR,
    rows: byRank.get(rank) ?? [],
  }));
  const rest = byRank.get(-1) ?? [];
  const others = new Set(rest.map((row) => values[row])).size;
  groups.push({ key: '(more)', label: `(${formatCount(others)} more)`, colour: OTHERS_COLOUR, rows: rest });
  return groups.filter((group) => group.rows.length > 0);
}
