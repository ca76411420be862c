import { element } from '../dom.js';
import type { Choice } from './scale.js';
import type { Column } from './table.js';

export interface Picker<Of extends Column> {
  readonly node: HTMLElement;
  readonly read: () => Choice<Of>;
}

export function checkbox(id: string, label: string): { node: HTMLElement; input: HTMLInputElement } {
  const input = element('input', { id, type: 'checkbox' });
  return { node: element('label', {}, input, label), input };
}

/** A list of fields with its log switch. */
export function picker<Of extends Column>(
  label: string,
  columns: readonly Of[],
  initial: { key: string; isLog: boolean },
): Picker<Of> {
  const id = label.toLowerCase();
  const select = element('select', { id }, ...columns.map(({ key, title }) => new Option(title, key)));
  select.value = initial.key;
  const log = checkbox(`${id}-log`, 'log');
  log.input.checked = initial.isLog;
  log.input.setAttribute('aria-label', `${label} on a log scale`);

  function chosen(): Of {
    const column = columns[select.selectedIndex];
    if (!column) throw new Error(`no field is chosen for ${label}`);
    return column;
  }
  function offerLog(): void {
    const { kind } = chosen();
    log.input.disabled = kind === 'text' || kind === 'timestamp';
    if (log.input.disabled) log.input.checked = false;
  }
  select.addEventListener('change', offerLog);
  offerLog();
  return {
    node: element('div', {}, element('label', { htmlFor: id }, label), select, log.node),
    read: () => ({ column: chosen(), isLog: log.input.checked }),
  };
}
