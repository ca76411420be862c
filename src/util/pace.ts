import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 5;
const ITEMS_PER_CHECK = 128;

/** Visits every item, and lets the event loop run every few milliseconds so that scrapes are not held up. */
export async function forEachPaced<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % ITEMS_PER_CHECK !== 0 || performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
  // Without this, a series of short loops would add up to one long stall.
  if (count >= ITEMS_PER_CHECK) await setImmediate();
}
