import { useEffect, useState } from 'preact/hooks';
import { DEFAULT_ROWS, GROUPS, MOST_ROWS, ORDERS, type ViewQuery } from '../../../listing/views.js';

export const NO_FILTERS = { filter: '', user: '', account: '', partition: '', risk: '' } as const;
const NO_CHOICE: ViewQuery = { ...NO_FILTERS, group: 'all', order: '', limit: DEFAULT_ROWS, open: '' };

export type Choose = (change: Partial<ViewQuery>) => void;

/** Anyone can write an address, so what makes no sense in it chooses nothing. */
function readChoice(): ViewQuery {
  const stored = new URLSearchParams(location.hash.slice(1));
  const text = (key: keyof ViewQuery): string => stored.get(key) ?? '';
  // Bookmarks may name a group by its title: `At risk`.
  const group = text('group').toLowerCase().replace(' ', '-');
  return {
    filter: text('filter'),
    user: text('user'),
    account: text('account'),
    partition: text('partition'),
    risk: text('risk'),
    group: GROUPS.find((each) => each === group) ?? 'all',
    order: ORDERS.some((each) => each === text('order').replace(/^-/, '')) ? text('order') : '',
    limit: Math.min(Math.max(Number.parseInt(text('limit'), 10) || 0, DEFAULT_ROWS), MOST_ROWS),
    open: text('open'),
  };
}

/** For the address and for the API alike. It is never empty, since going to a bare `#` scrolls to the top. */
export function parametersOf(choice: ViewQuery): string {
  const chosen = Object.entries(choice).filter(([key, value]) => value !== NO_CHOICE[key as keyof ViewQuery]);
  return String(new URLSearchParams(chosen)) || 'group=all';
}

/** What the reader has chosen. It lives in the address, so that a view can be bookmarked and shared. */
export function useChoice(): [ViewQuery, Choose] {
  const [choice, setChoice] = useState(readChoice);
  useEffect(() => {
    const follow = (): void => setChoice(readChoice());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const choose: Choose = (change) => {
    const next = { ...readChoice(), limit: DEFAULT_ROWS, ...change };
    setChoice(next);
    location.replace(`#${parametersOf(next)}`);
  };
  return [choice, choose];
}
