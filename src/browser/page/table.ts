import type { JobRecord, Listing } from '../../listing/listing.js';
import { isAtRisk } from '../../listing/wording.js';
import { element, find } from '../dom.js';
import { COLUMNS } from './columns.js';
import { type Choice, GROUPS, matching, ordered, readChoice, storeChoice } from './selection.js';

/** Filtering and sorting see every job, but only this many rows are drawn at a time. */
const ROWS_PER_STEP = 100;

function rowOf(job: JobRecord): HTMLTableRowElement {
  const cells = COLUMNS.map(({ key, title, cell }) => {
    const created = element('td', { className: key }, ...cell(job));
    created.dataset.title = title;
    return created;
  });
  return element('tr', { className: isAtRisk(job) ? 'at-risk' : '' }, ...cells);
}

export class JobTable {
  #listing: Listing | undefined;
  #choice: Choice = readChoice();
  #rows = ROWS_PER_STEP;
  readonly #filter = find('#filter') as HTMLInputElement;
  readonly #order = find('#order') as HTMLSelectElement;
  readonly #headings = COLUMNS.map(({ key, title }) => {
    const next: Record<string, string> = { [key]: `-${key}`, [`-${key}`]: '' };
    const onclick = (): void => this.#choose({ order: next[this.#choice.order] ?? key });
    return {
      key,
      cell: element('th', { className: key, scope: 'col' }, element('button', { type: 'button', onclick }, title)),
    };
  });
  readonly #groups = Object.entries(GROUPS).map(([group, holds]) => {
    const count = element('b');
    const button = element(
      'button',
      { type: 'button', className: 'tab', onclick: () => this.#choose({ group }) },
      `${group} `,
      count,
    );
    return { group, holds, button, count };
  });

  constructor() {
    find('thead tr').append(...this.#headings.map(({ cell }) => cell));
    find('#groups').append(...this.#groups.map(({ button }) => button));
    this.#order.append(
      new Option('At risk first', ''),
      ...COLUMNS.flatMap(({ key, title }) => [new Option(`${title} ↑`, key), new Option(`${title} ↓`, `-${key}`)]),
    );
    this.#filter.value = this.#choice.filter;
    this.#filter.oninput = () => this.#choose({ filter: this.#filter.value });
    this.#order.onchange = () => this.#choose({ order: this.#order.value });
    find('#more').onclick = () => {
      this.#rows += ROWS_PER_STEP;
      this.#draw();
    };
  }

  show(listing: Listing): void {
    this.#listing = listing;
    // New rows would take away what the reader is about to copy.
    const selection = getSelection();
    if (selection?.isCollapsed !== false || !find('tbody').contains(selection.anchorNode)) this.#draw();
  }

  #choose(change: Partial<Choice>): void {
    this.#choice = { ...this.#choice, ...change };
    this.#rows = ROWS_PER_STEP;
    storeChoice(this.#choice);
    this.#draw();
  }

  #drawControls(found: readonly JobRecord[] | undefined): void {
    const { group: chosen, order } = this.#choice;
    for (const { group, holds, button, count } of this.#groups) {
      const held = found?.filter(holds).length;
      button.ariaPressed = String(group === chosen);
      count.textContent = held?.toLocaleString() ?? '–';
      count.className = group === 'At risk' && held ? 'bad' : '';
    }
    for (const { key, cell } of this.#headings) {
      cell.ariaSort = order === key ? 'ascending' : order === `-${key}` ? 'descending' : null;
    }
    this.#order.value = order;
  }

  #draw(): void {
    const { filter, group, order } = this.#choice;
    const all = this.#listing?.jobs ?? undefined;
    const found = all && matching(all, filter);
    const jobs = ordered(found?.filter((job) => GROUPS[group]?.(job)) ?? [], order);
    this.#drawControls(found);
    find('table').classList.toggle('no-projects', !all?.some(({ project }) => project));
    find('tbody').replaceChildren(...jobs.slice(0, this.#rows).map(rowOf));

    const [empty, more] = [find('#empty'), find('#more')];
    empty.hidden = jobs.length > 0;
    if (!all) empty.textContent = 'There is no job list from Slurm.';
    else empty.textContent = all.length > 0 ? 'No job matches.' : `There are no ${this.#listing?.scope}.`;
    more.hidden = jobs.length <= this.#rows;
    more.textContent = `Show more (${this.#rows.toLocaleString()} of ${jobs.length.toLocaleString()})`;
  }
}
