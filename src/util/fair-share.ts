import { forEachPaced, groupPaced } from './pace.js';

/**
 * At most `cap` items. Every user gets an equal share, and what one does not need goes to the others.
 * `order` says who goes first within a share; it has no say between users, or one could crowd out the rest.
 */
export async function fairShare<T>(
  items: readonly T[],
  cap: number,
  userOf: (item: T) => string,
  order: (a: T, b: T) => number,
): Promise<readonly T[]> {
  if (items.length <= cap) return items;
  const users = [...(await groupPaced(items, userOf))].sort(
    ([a, ofA], [b, ofB]) => ofA.length - ofB.length || (a < b ? -1 : 1),
  );
  const chosen: T[] = [];
  await forEachPaced(users.entries(), ([index, [, own]]) => {
    const share = Math.ceil((cap - chosen.length) / (users.length - index));
    for (const item of own.length <= share ? own : own.sort(order).slice(0, share)) chosen.push(item);
  });
  return chosen;
}
