import { z } from 'zod';
import { StateFile, type StateFormat, type StateLocation } from '../runtime/state-file.js';
import type { WarningLog } from '../util/log.js';

/** When something was told, in Unix time, and of how many jobs. */
export interface Told {
  readonly at: number;
  readonly count: number;
}

const FORMAT: StateFormat<[string, Told]> = {
  name: 'notifications',
  version: 1,
  row: z.tuple([z.string(), z.object({ at: z.number(), count: z.number() })]),
};

/** Longer than nearly any job. */
const KEPT_SECONDS = 60 * 86_400;
const MOST_ENTRIES = 100_000;

/** What has been sent to whom. It outlasts a restart. */
export class Ledger {
  readonly #file: StateFile<[string, Told]> | undefined;
  /** The oldest first. */
  #entries = new Map<string, Told>();

  constructor(location: StateLocation | undefined, warnings: WarningLog) {
    this.#file = location && new StateFile(FORMAT, location, warnings);
  }

  async load(): Promise<void> {
    this.#entries = new Map(await this.#file?.load());
  }

  get(key: string): Told | undefined {
    return this.#entries.get(key);
  }

  set(key: string, told: Told): void {
    this.#entries.delete(key);
    this.#entries.set(key, told);
  }

  async save(now: number): Promise<void> {
    for (const [key, { at }] of this.#entries) {
      if (at > now - KEPT_SECONDS && this.#entries.size <= MOST_ENTRIES) break;
      this.#entries.delete(key);
    }
    await this.#file?.save(() => [...this.#entries]);
  }
}
