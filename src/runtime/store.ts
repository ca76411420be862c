import type { Snapshot } from '../model/snapshot.js';

/** Holds the newest snapshot. */
export class Store {
  #snapshot: Snapshot = {};
  readonly #listeners: (() => void)[] = [];

  get snapshot(): Snapshot {
    return this.#snapshot;
  }

  update(parts: Snapshot): void {
    this.#snapshot = { ...this.#snapshot, ...parts };
    for (const listener of this.#listeners) listener();
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }
}
