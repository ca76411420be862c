import { RESOURCES } from '../../model/waste.js';
import {
  formatHours,
  GROUPINGS,
  type Grouping,
  type GroupWaste,
  HOURS,
  holdersOf,
  PARTS,
  type Resource,
  WASTE_NOTE,
  WasteTotals,
} from '../../report/waste-totals.js';
import { element } from '../dom.js';
import type { Address } from './address.js';
import { labelled } from './controls.js';
import { jobAt } from './jobs.js';
import { fillByPages } from './long-list.js';
import type { Table } from './table.js';
import { formatCount } from './units.js';

/** What the rows are ranked by comes first, so that a phone shows it without scrolling. */
const SHOWN_PARTS = PARTS.toSorted((a, b) => Number(b.key === 'wasted') - Number(a.key === 'wasted'));

function tableOf(groups: readonly GroupWaste[], by: Grouping, resource: Resource): HTMLElement[] {
  const { title } = HOURS[resource];
  const holders = holdersOf(groups, resource);
  if (holders.length === 0) return [element('h2', {}, `${title}: none`)];
  const titles = [by, ...SHOWN_PARTS.map((part) => part.title), 'Runs'];
  const head = element('tr', {}, ...titles.map((text) => element('th', { scope: 'col' }, text)));
  const body = element('tbody');
  const more = fillByPages(body, holders, (group) => {
    const cells = [...SHOWN_PARTS.map(({ key }) => formatHours(group[resource][key])), formatCount(group.runs)];
    const name = element('th', { scope: 'row' }, element('bdi', {}, group.name || '(empty)'));
    return element('tr', {}, name, ...cells.map((text) => element('td', {}, text)));
  });
  const table = element('table', { id: `waste-${resource}`, ariaLabel: title }, element('thead', {}, head), body);
  return [element('h2', {}, title), element('div', { className: 'scrolls', tabIndex: 0 }, table), more];
}

/** Sets up the tables of `--by` in `node`. The result draws them for some rows. */
export function wasteTab(
  node: HTMLElement,
  table: Table,
  address: Address,
  initial: Grouping,
): (rows: readonly number[]) => void {
  const select = element('select', { id: 'by' }, ...GROUPINGS.map((by) => new Option(by)));
  select.onchange = () => address.change({ by: select.value });
  const tables = element('div');
  node.append(labelled('By', select), element('p', {}, `${WASTE_NOTE} A dash means unknown.`), tables);
  return (rows) => {
    const by = GROUPINGS.find((each) => each === address.get('by')) ?? initial;
    select.value = by;
    const totals = new WasteTotals(by);
    for (const row of rows) {
      const { job, isResumable } = jobAt(table, row);
      totals.add(job, isResumable);
    }
    const { groups } = totals;
    tables.replaceChildren(...RESOURCES.flatMap((resource) => tableOf(groups, by, resource)));
  };
}
