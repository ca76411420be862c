import { element } from '../dom.js';
import { formatCount } from './units.js';

const PAGE = 100;

/** Puts the first items into `parent`, and gives the button that adds more. */
export function fillByPages<Item>(
  parent: HTMLElement,
  items: readonly Item[],
  nodeOf: (item: Item, index: number) => HTMLElement,
): HTMLElement {
  const more = element('button', { className: 'more' });
  let shown = 0;
  function addPage(): HTMLElement | undefined {
    const nodes = items.slice(shown, shown + PAGE).map((item, index) => nodeOf(item, shown + index));
    parent.append(...nodes);
    shown += nodes.length;
    more.textContent = `Show more (${formatCount(items.length - shown)} left)`;
    more.hidden = shown === items.length;
    return nodes[0];
  }
  more.onclick = () => {
    // The keyboard goes on from the first new item, also once the button has gone.
    const first = addPage();
    first?.setAttribute('tabindex', '-1');
    first?.focus();
  };
  addPage();
  return more;
}
