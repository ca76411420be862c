import { setImmediate } from 'node:timers/promises';
import { getOrCreate } from './collections.js';

/** Several loops can each have a slice in one turn of the event loop. */
const SLICE_MS = 3;
const ITEMS_PER_CHECK = 16;

/** Visits the next few items, and says whether there may be more. */
type VisitSome = () => boolean;

/** An iterator would make an object for each item. */
function byIndex<T>(items: readonly T[], visit: (item: T) => void): VisitSome {
  let index = 0;
  return () => {
    for (const end = index + ITEMS_PER_CHECK; index < end && index < items.length; index++) visit(items[index] as T);
    return index < items.length;
  };
}

function byIterator<T>(items: Iterator<T>, visit: (item: T) => void): VisitSome {
  return () => {
    for (let count = 0; count < ITEMS_PER_CHECK; count++) {
      const next = items.next();
      if (next.done) return false;
      visit(next.value);
    }
    return true;
  };
}

/** Visits every item, and lets the event loop run every few milliseconds so that scrapes are not held up. */
export async function forEachPaced<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  let sliceStart = performance.now();
  const visitSome = Array.isArray(items) ? byIndex(items, visit) : byIterator(items[Symbol.iterator](), visit);
  while (visitSome()) {
    if (performance.now() - sliceStart < SLICE_MS) continue;
    await setImmediate();
    sliceStart = performance.now();
  }
  // Without this, a series of short loops would add up to one long stall.
  if (performance.now() - sliceStart > SLICE_MS / 3) await setImmediate();
}

export async function groupPaced<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Promise<Map<K, V[]>> {
  const groups = new Map<K, V[]>();
  await forEachPaced(items, (item) => getOrCreate(groups, keyOf(item), (): V[] => []).push(item));
  return groups;
}

export async function flatMapPaced<T, U>(items: Iterable<T>, expand: (item: T) => readonly U[]): Promise<U[]> {
  const all: U[] = [];
  await forEachPaced(items, (item) => all.push(...expand(item)));
  return all;
}
