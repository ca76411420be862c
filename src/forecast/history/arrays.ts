import type { EndedTasks } from '../../model/past-runs.js';
import type { Run } from './run.js';

export interface ArrayTasks extends EndedTasks {
  readonly completed: number[];
  readonly timedOut: number[];
}

const MAX_ARRAYS = 4000;
const TASKS_PER_ARRAY = 200;

/** The running times of the latest tasks of the latest arrays. */
export class Arrays {
  /** The stalest first. A key has the user too, because Slurm uses ids again. */
  readonly tasks = new Map<string, ArrayTasks>();
  #dropped = 0;

  of(user: string, arrayId: string | number): EndedTasks | undefined {
    return this.tasks.get(`${arrayId} ${user}`);
  }

  add(user: string, arrayId: string, { ending, elapsed, limit }: Run): void {
    if (ending !== 'completed' && ending !== 'timeout') return;
    const key = `${arrayId} ${user}`;
    const tasks = this.tasks.get(key) ?? { completed: [], timedOut: [] };
    const { completed, timedOut } = tasks;
    // Slurm kills up to a minute late, which must not count against a limit that was raised by a minute.
    if (ending === 'timeout') timedOut.push(limit || elapsed);
    else completed.push(elapsed);
    if (completed.length + timedOut.length > TASKS_PER_ARRAY) {
      // Each list loses tasks in proportion to its length. The golden ratio spreads the turns evenly.
      const turn = (++this.#dropped * 0.618_034) % 1;
      (turn * (TASKS_PER_ARRAY + 1) < timedOut.length ? timedOut : completed).shift();
    }
    this.tasks.delete(key);
    this.tasks.set(key, tasks);
    if (this.tasks.size <= MAX_ARRAYS) return;
    for (const stale of [...this.tasks.keys()].slice(0, MAX_ARRAYS / 10)) this.tasks.delete(stale);
  }
}
