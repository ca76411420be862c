import { element } from '../dom.js';

const CONFIRMATION_MS = 2000;

/** Where the browser offers no clipboard, as over plain HTTP, the text is shown and selected. */
export function copyButton(label: string, textOf: () => string): HTMLElement {
  const button = element('button', { className: 'copy', ariaLive: 'polite' }, label);
  const fallback = element('textarea', { readOnly: true, ariaLabel: 'Text to copy' });
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(textOf());
      button.textContent = 'Copied';
      setTimeout(() => button.replaceChildren(label), CONFIRMATION_MS);
    } catch {
      fallback.value = textOf();
      button.after(fallback);
      fallback.focus();
      fallback.select();
    }
  };
  return button;
}
