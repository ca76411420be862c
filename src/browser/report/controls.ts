import { element } from '../dom.js';
import type { Address, Changes } from './address.js';
import type { Choice } from './scale.js';
import type { Column } from './table.js';

export interface Picker<Of extends Column> {
  readonly node: HTMLElement;
  /** What the address asks for. It also brings the control in step. */
  readonly read: () => Choice<Of>;
}

export function labelled(label: string, control: HTMLElement, ...more: HTMLElement[]): HTMLElement {
  return element('div', {}, element('label', { htmlFor: control.id }, label), control, ...more);
}

export function checkbox(id: string, label: string): { node: HTMLElement; input: HTMLInputElement } {
  const input = element('input', { id, type: 'checkbox' });
  return { node: element('label', {}, input, label), input };
}

/** A list of fields with its log switch. A change of either also makes the changes in `resets`. */
export function picker<Of extends Column>(
  label: string,
  columns: readonly Of[],
  initial: { key: string; isLog: boolean },
  address: Address,
  resets: Changes,
): Picker<Of> {
  const id = label.toLowerCase();
  const select = element('select', { id }, ...columns.map(({ key, title }) => new Option(title, key)));
  const log = checkbox(`${id}-log`, 'log');
  log.input.setAttribute('aria-label', `${label} on a log scale`);
  select.onchange = () => address.change({ ...resets, [id]: select.value });
  log.input.onchange = () => address.change({ ...resets, [log.input.id]: log.input.checked ? '1' : '0' });

  function read(): Choice<Of> {
    const named = (wanted: string | undefined): Of | undefined => columns.find(({ key }) => key === wanted);
    const column = named(address.get(id)) ?? named(initial.key);
    if (!column) throw new Error(`no field is chosen for ${label}`);
    const wantsLog = address.get(log.input.id);
    select.value = column.key;
    log.input.disabled = column.kind === 'text' || column.kind === 'timestamp';
    log.input.checked = !log.input.disabled && (wantsLog === undefined ? initial.isLog : wantsLog === '1');
    return { column, isLog: log.input.checked };
  }
  return { node: labelled(label, select, log.node), read };
}
