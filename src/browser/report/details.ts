import { element, find } from '../dom.js';
import { type Column, numberAt, type Table } from './table.js';
import { countJobs, formatValue } from './units.js';

const HEADING = ['job_id', 'name'];
const ALWAYS_SHOWN = new Set([
  'user',
  'state',
  'partition',
  'end',
  'wait_seconds',
  'elapsed_seconds',
  'time_limit_seconds',
  'cpus',
  'nodes',
  'cpu_efficiency_ratio',
  'memory_requested_bytes',
  'memory_peak_bytes',
]);
const GAP_PIXELS = 16;

function textAt(column: Column, row: number): string {
  return column.kind === 'text' ? (column.values[row] ?? '') : formatValue(column.kind, numberAt(column, row));
}

export function headingOf({ columns }: Table, row: number): string {
  return columns
    .filter(({ key }) => HEADING.includes(key))
    .map((column) => textAt(column, row))
    .join(' · ');
}

export function factsOf({ columns }: Table, row: number, chosen: readonly Column[]): HTMLElement {
  const lines = columns
    .filter((column) => !HEADING.includes(column.key) && (ALWAYS_SHOWN.has(column.key) || chosen.includes(column)))
    .flatMap((column) => [element('dt', {}, column.title), element('dd', {}, textAt(column, row))]);
  return element('dl', {}, ...lines);
}

function beside(pointer: number, size: number, room: number): string {
  const after = pointer + GAP_PIXELS;
  return `${after + size <= room ? after : Math.max(pointer - GAP_PIXELS - size, 0)}px`;
}

/** The card beside the pointer. Plotly's own would need every job's text in advance, and would read it as markup. */
export class Details {
  readonly #card = find('#details');
  readonly #table: Table;
  #pointer = { x: 0, y: 0 };
  #isTouch = false;

  constructor(table: Table, plot: HTMLElement) {
    this.#table = table;
    // Plotly's hover events in 3D do not say where the pointer is.
    plot.addEventListener('pointermove', (event) => this.#follow(event), { capture: true });
    plot.addEventListener('pointerdown', (event) => this.#follow(event), { capture: true });
    plot.addEventListener('pointerleave', () => this.hide());
  }

  show(row: number, pileSize: number, chosen: readonly Column[]): void {
    // A finger never leaves, so the card would stay over the plot. A tap opens the panel.
    if (this.#isTouch) return;
    this.#card.replaceChildren(element('strong', {}, headingOf(this.#table, row)), factsOf(this.#table, row, chosen));
    if (pileSize > 1) this.#card.append(element('p', {}, `${countJobs(pileSize)} lie here. Click to list them.`));
    this.#card.hidden = false;
    this.#place();
  }

  hide(): void {
    this.#card.hidden = true;
  }

  #follow({ clientX, clientY, pointerType }: PointerEvent): void {
    this.#isTouch = pointerType === 'touch';
    this.#pointer = { x: clientX, y: clientY };
    if (!this.#card.hidden) this.#place();
  }

  #place(): void {
    const { style, offsetWidth, offsetHeight } = this.#card;
    style.left = beside(this.#pointer.x, offsetWidth, innerWidth);
    style.top = beside(this.#pointer.y, offsetHeight, innerHeight);
  }
}
