import type { Diagnostics } from '../../model/cluster.js';

/**
 * Slurm starts some counts anew at midnight. Prometheus sees that only if the new count is still below the old one,
 * so they are made to go on.
 */
export class DailyCounts {
  readonly #keys: readonly string[];
  readonly #carried = new Map<string, number>();
  #last: Diagnostics | undefined;

  constructor(keys: readonly string[]) {
    this.#keys = keys;
  }

  carriedOver(diagnostics: Diagnostics): Map<string, number> {
    const figures = new Map(diagnostics.figures);
    for (const key of this.#keys) {
      const [before = 0, now] = [this.#last?.figures.get(key), figures.get(key)];
      const hasRestarted = diagnostics.since !== this.#last?.since || (now ?? 0) < before;
      const carried = (this.#carried.get(key) ?? 0) + (hasRestarted ? before : 0);
      this.#carried.set(key, carried);
      if (now !== undefined) figures.set(key, carried + now);
    }
    this.#last = diagnostics;
    return figures;
  }
}
