/** Gives the answer to a question that has been answered, and otherwise interrupts the task until it is. */
export type Ask = <T>(question: string, answer: () => Promise<T>) => T;

/** Not an Error, and it has no `code`, so that no handler of file errors takes it for one. */
class Interruption {
  readonly answered: Promise<unknown>;

  constructor(answered: Promise<unknown>) {
    this.answered = answered;
  }
}

/**
 * Lets synchronous code wait without blocking. The task is run until it asks something new, and run again from its start
 * once that is answered. So the sources are written once, for the reader that blocks and for those that do not.
 */
export async function replay<T>(task: (ask: Ask) => T): Promise<T> {
  const answers = new Map<string, PromiseSettledResult<unknown>>();
  const ask: Ask = <R>(question: string, answer: () => Promise<R>): R => {
    const known = answers.get(question);
    if (!known)
      throw new Interruption(Promise.allSettled([answer()]).then(([result]) => answers.set(question, result)));
    if (known.status === 'rejected') throw known.reason;
    return known.value as R;
  };
  for (;;) {
    try {
      return task(ask);
    } catch (thrown) {
      if (!(thrown instanceof Interruption)) throw thrown;
      await thrown.answered;
    }
  }
}
