import type { Bytes } from '../../util/text.js';
import type { MountResolver, OnMount } from './mounts.js';

/** A file operation, and where it is thought to go. */
export interface Operation<T> {
  readonly path: Bytes;
  readonly mount: Bytes;
  run(): Promise<T>;
}

export type Answer<T> = { readonly value: T } | { readonly stuckOn: Bytes };

/** The last retracing step on each mount. They go one at a time, so that a hung mount costs one spare thread. */
const lastSteps = new Map<Bytes, Promise<unknown>>();

function inTurn<T>(mount: Bytes, step: () => Promise<T>): Promise<T> {
  const result = (lastSteps.get(mount) ?? Promise.resolve()).then(step, step);
  lastSteps.set(mount, result);
  return result;
}

/**
 * Runs an operation, or says which mount it hangs on. That need not be the one where its path ends: with
 * ~/work -> /lustre, it may be the home directory. So at half time the path is retraced, to see which step hangs too.
 */
export function withDeadline<T>(operation: Operation<T>, timeoutMs: number, mounts: MountResolver): Promise<Answer<T>> {
  return new Promise((resolve, reject) => {
    let suspect = operation.mount;
    let isOver = false;
    const onStep: OnMount = (mount, step) => {
      if (isOver) return Promise.reject(new Error('no longer needed'));
      suspect = mount;
      return inTurn(mount, step);
    };
    // If this process was the slow one, the answer is waiting, and comes in before the immediate.
    const giveUp = (): void => void setImmediate(() => resolve({ stuckOn: suspect }));
    let timer = setTimeout(() => {
      timer = setTimeout(giveUp, timeoutMs / 2);
      mounts.retrace(operation.path, onStep).catch(() => {});
    }, timeoutMs / 2);
    operation
      .run()
      .then((value) => resolve({ value }), reject)
      .finally(() => {
        isOver = true;
        clearTimeout(timer);
      });
  });
}
