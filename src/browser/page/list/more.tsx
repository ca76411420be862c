import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { DEFAULT_ROWS, MOST_ROWS } from '../../../listing/views.js';
import type { Choose } from './choice.js';

interface Props {
  readonly shown: number;
  readonly total: number;
  readonly choose: Choose;
}

export function More({ shown, total, choose }: Props): VNode | null {
  const firstNewRow = useRef<number | undefined>(undefined);
  // The reader goes on at the first new row. The button is far below it by then, or gone.
  useLayoutEffect(() => {
    if (firstNewRow.current === undefined) return;
    document.querySelectorAll<HTMLElement>('tr.job .name a')[firstNewRow.current]?.focus();
    firstNewRow.current = undefined;
  }, [shown]);

  if (shown >= total) return null;
  const part = `${shown.toLocaleString()} of ${total.toLocaleString()} rows`;
  if (shown >= MOST_ROWS)
    return <p class="end">{`These are the first ${part}. Search or filter to find the others.`}</p>;
  const showMore = (): void => {
    firstNewRow.current = shown;
    choose({ limit: Math.min(shown + DEFAULT_ROWS, MOST_ROWS) });
  };
  return <button type="button" class="end" onClick={showMore}>{`Show more (${part})`}</button>;
}
