/** Gives a function that gathers items, and hands all of one turn of the event loop to `flush` together. */
export function batched<T>(flush: (items: T[]) => void): (item: T) => void {
  const items: T[] = [];
  return (item) => {
    if (items.push(item) === 1) setImmediate(() => flush(items.splice(0)));
  };
}
