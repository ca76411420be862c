import { readlink } from 'node:fs/promises';
import type { Bytes } from '../../util/text.js';
import { afterFailedReadlink, Hung, toPath } from './file-system.js';
import type { MountResolver } from './mounts.js';
import { replay } from './replay.js';

/** A file operation, and where it is thought to go. */
export interface Operation<T> {
  readonly path: Bytes;
  readonly mount: Bytes;
  run(): Promise<T>;
}

/** The last retracing step on each mount. They go one at a time, so that a hung mount costs one spare thread. */
const lastSteps = new Map<Bytes, Promise<unknown>>();

function inTurn<T>(mount: Bytes, step: () => Promise<T>): Promise<T> {
  const result = (lastSteps.get(mount) ?? Promise.resolve()).then(step, step);
  lastSteps.set(mount, result);
  return result;
}

/**
 * Runs an operation, or throws which mount it hangs on. That need not be the one where its path ends: with
 * ~/work -> /lustre, it may be the home directory. So at half time the path is retraced, to see which step hangs too.
 */
export function withDeadline<T>(operation: Operation<T>, timeoutMs: number, mounts: MountResolver): Promise<T> {
  return new Promise((resolve, reject) => {
    let suspect = operation.mount;
    let isOver = false;
    const step = async (mount: Bytes, path: Bytes): Promise<Bytes | null | undefined> => {
      if (isOver) return undefined;
      suspect = mount;
      return inTurn(mount, () => readlink(toPath(path), 'latin1').catch(afterFailedReadlink));
    };
    // If this process was the slow one, the answer is waiting, and comes in before the immediate.
    const giveUp = (): void => void setImmediate(() => reject(new Hung(suspect)));
    let timer = setTimeout(() => {
      timer = setTimeout(giveUp, timeoutMs / 2);
      const afresh = mounts.withoutLinks();
      void replay((ask) => afresh.routeOf(operation.path, (mount, path) => ask(path, () => step(mount, path))));
    }, timeoutMs / 2);
    operation
      .run()
      .then(resolve, reject)
      .finally(() => {
        isOver = true;
        clearTimeout(timer);
      });
  });
}
