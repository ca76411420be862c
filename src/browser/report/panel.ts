import { csvLine } from '../../report/csv.js';
import { FIELDS } from '../../report/fields.js';
import { plainValue } from '../../report/plain-value.js';
import { element, find } from '../dom.js';
import type { Address } from './address.js';
import { copyButton } from './copy.js';
import { factsOf, headingOf } from './details.js';
import { jobAt } from './jobs.js';
import { fillByPages } from './long-list.js';
import type { Points } from './points.js';
import { type Column, type Table, textOf } from './table.js';
import { countJobs } from './units.js';

/** The axis that each key moves along, and how far: in jobs, or else as a share of all. */
const MOVES: Record<string, { dimension: 0 | 1; direction: number; share?: number }> = {
  ArrowRight: { dimension: 0, direction: 1 },
  ArrowLeft: { dimension: 0, direction: -1 },
  ArrowUp: { dimension: 1, direction: 1 },
  ArrowDown: { dimension: 1, direction: -1 },
  PageDown: { dimension: 0, direction: 1, share: 0.1 },
  PageUp: { dimension: 0, direction: -1, share: 0.1 },
  End: { dimension: 0, direction: 1, share: 1 },
  Home: { dimension: 0, direction: -1, share: 1 },
};

function csvOf(table: Table, rows: readonly number[]): string {
  const lines = rows.map((row) => {
    const { job } = jobAt(table, row);
    return csvLine(FIELDS.map((field) => plainValue(field, job)));
  });
  return csvLine(FIELDS.map(({ key }) => key)) + lines.join('');
}

/** Lists the jobs at the picked point, and moves that point with the keyboard. */
export class Panel {
  readonly #node = find('#picked');
  readonly #plot = find('#plot');
  readonly #table: Table;
  readonly #address: Address;
  readonly #area: () => DOMRect | undefined;
  #points: Points | undefined;
  #chosen: readonly Column[] = [];
  #row: number | undefined;

  constructor(table: Table, address: Address, area: () => DOMRect | undefined) {
    this.#table = table;
    this.#address = address;
    this.#area = area;
    this.#plot.addEventListener('keydown', (event) => this.#onKey(event));
    find('#figure').addEventListener('keydown', ({ key }) => key === 'Escape' && this.#close());
  }

  /** Shows the job that the address names, if a new plot holds it. */
  follow(points: Points | undefined, chosen: readonly Column[]): void {
    [this.#points, this.#chosen] = [points, chosen];
    const wanted = this.#address.get('job');
    this.#show(wanted === undefined ? undefined : points?.rows.find((row) => this.#keyOf(row) === wanted));
  }

  pick(row: number | undefined): void {
    if (row === this.#row) return;
    this.#address.record({ job: row === undefined ? undefined : this.#keyOf(row) });
    this.#show(row);
  }

  placeRing(): void {
    const [ring, area, points, row] = [find('#ring'), this.#area(), this.#points, this.#row];
    const [x, y] = row !== undefined && points?.isOnScreen(row) ? points.sharesOf(row) : [];
    ring.hidden = !area || x === undefined;
    if (!area || x === undefined || y === undefined) return;
    const frame = this.#plot.getBoundingClientRect();
    ring.style.left = `${area.left - frame.left + x * area.width}px`;
    ring.style.top = `${area.bottom - frame.top - y * area.height}px`;
  }

  /** The runs of a requeued job share an id. */
  #keyOf(row: number): string {
    return `${textOf(this.#table, 'job_id', row)}-${textOf(this.#table, 'end', row)}`;
  }

  #close(): void {
    this.pick(undefined);
    this.#plot.focus({ preventScroll: true });
  }

  #onKey(event: KeyboardEvent): void {
    if (event.target !== this.#plot || event.altKey || event.ctrlKey || event.metaKey || !this.#points) return;
    if (event.key === 'Enter') this.#node.focus();
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    const steps = move.direction * Math.max(Math.round((move.share ?? 0) * this.#points.rows.length), 1);
    const from = this.#row ?? (move.share ? this.#points.next(undefined, 0, -steps) : undefined);
    this.pick(this.#points.next(from, move.dimension, steps) ?? from);
  }

  #show(row: number | undefined): void {
    const table = this.#table;
    const pile = row === undefined ? [] : (this.#points?.pileAt(row) ?? []);
    const title = `${countJobs(pile.length)} at this point`;
    this.#row = row;
    this.#node.hidden = row === undefined;
    find('#hint').hidden = row !== undefined;
    find('#spoken').textContent = row === undefined ? '' : `${title}: ${headingOf(table, row)}`;
    this.placeRing();
    const actions = element(
      'div',
      { className: 'actions' },
      copyButton('Copy ids', () => [...new Set(pile.map((each) => textOf(table, 'job_id', each)))].join(',')),
      copyButton('Copy as CSV', () => csvOf(table, pile)),
      element('button', { onclick: () => this.#close() }, 'Close'),
    );
    const list = element('ul');
    const more = fillByPages(list, pile, (each, index) => {
      const summary = element('summary', {}, element('bdi', {}, headingOf(table, each)));
      return element('li', {}, element('details', { open: index === 0 }, summary, factsOf(table, each, this.#chosen)));
    });
    this.#node.replaceChildren(element('h2', {}, title), actions, list, more);
  }
}
