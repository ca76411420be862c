import { element } from '../dom.js';
import type { Group } from './groups.js';
import { formatCount } from './units.js';

/** The page has its own legend because Plotly's reads names as markup. */
export function legendEntry({ label, colour, rows }: Group, isShown: boolean, onToggle: () => void): HTMLElement {
  const swatch = element('i');
  swatch.style.background = colour;
  const entry = element(
    'button',
    { title: label, value: colour, onclick: onToggle },
    swatch,
    element('bdi', {}, label),
    element('small', {}, formatCount(rows.length)),
  );
  entry.setAttribute('aria-pressed', String(isShown));
  return entry;
}
