import { groupBy } from '../util/collections.js';

/**
 * At most `cap` items. Every user gets an equal share, and what one does not need goes to the others.
 * `order` says who goes first within a share; it has no say between users, or one could crowd out the rest.
 */
export function fairShare<T>(
  items: readonly T[],
  cap: number,
  userOf: (item: T) => string,
  order: (a: T, b: T) => number,
): readonly T[] {
  if (items.length <= cap) return items;
  const users = [...groupBy(items, userOf)].sort(([a, ofA], [b, ofB]) => ofA.length - ofB.length || (a < b ? -1 : 1));
  let left = cap;
  return users.flatMap(([, own], index) => {
    const share = Math.min(own.length, Math.ceil(left / (users.length - index)));
    left -= share;
    return share === own.length ? own : own.sort(order).slice(0, share);
  });
}
