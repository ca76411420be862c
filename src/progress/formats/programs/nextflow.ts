import { defineProgram } from '../format.js';

/** One print of the table of processes. */
interface Table {
  rows: number;
  done: number;
  total: number;
  /** The number of tasks that the unfinished processes have. */
  openTotal?: number;
  canGrow?: boolean;
}

interface State {
  previous?: Table;
  table?: Table;
}

const ROW = String.raw`^\[(?:[0-9a-f]{2}/[0-9a-f]{6}|- {1,9}|skipped {1,3})\] .{1,300}`;

function addRow(table: Table, done: number, total: number): Table {
  const isOpen = done < total;
  return {
    rows: table.rows + 1,
    done: table.done + done,
    total: table.total + total,
    openTotal: isOpen ? total : table.openTotal,
    canGrow: table.canGrow || (isOpen && total !== (table.openTotal ?? total)),
  };
}

/**
 * A process gets its tasks as those before it finish. So the totals are taken only while no process waits, and
 * all unfinished ones have the same number of tasks.
 */
export const nextflow = defineProgram<State>({
  name: 'nextflow',
  recognises: /^ ?N E X T F L O W |^executor > {1,2}\w/,
  rules: [
    [/^executor > /, ({ table }) => ({ previous: table, table: { rows: 0, done: 0, total: 0 } })],
    [
      new RegExp(String.raw`${ROW}[\]|] (\d{1,9}) of (\d{1,9})\b`),
      (state, done, total) => ({ ...state, table: state.table && addRow(state.table, done, total) }),
    ],
    [
      new RegExp(String.raw`${ROW} -\s{0,9}$|^Plus \d{1,9} more processes waiting`),
      (state) => ({ ...state, table: state.table && { ...addRow(state.table, 0, 0), canGrow: true } }),
    ],
  ],
  afterGap: () => ({}),
  position({ previous, table }) {
    if (!previous || !table) return undefined;
    const whole = table.rows < previous.rows ? previous : table;
    return whole.canGrow ? undefined : { done: whole.done, total: whole.total, covers: 'unsure' };
  },
});
