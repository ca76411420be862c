import type { Collector, CollectorContext, CollectResult } from '../../runtime/collector.js';
import { messageOf } from '../../util/errors.js';
import { fairShare } from '../../util/fair-share.js';
import { forEachPaced } from '../../util/pace.js';
import { MongoStore } from './mongo.js';
import { isBetter, type Match, matchRecords, type RecordStore } from './records.js';

/** Links the current jobs to xplogger's records. A store that fails keeps the labels that it gave last. */
export class ExperimentsCollector implements Collector {
  readonly name = 'experiments';
  readonly interval: number;
  readonly timeout: number;
  readonly #context: CollectorContext;
  readonly #known: Map<RecordStore, ReadonlyMap<string, Match>>;

  constructor(context: CollectorContext) {
    const { config, simulatedRecords } = context;
    this.#context = context;
    this.interval = config['collector.experiments.interval'];
    this.timeout = Math.max(this.interval, 3 * config['experiments.timeout']);
    const stores = config['experiments.stores']?.map(
      (each): RecordStore => new MongoStore(each, config['experiments.timeout']),
    );
    this.#known = new Map((stores ?? (simulatedRecords ? [simulatedRecords] : [])).map((store) => [store, new Map()]));
  }

  async collect(signal: AbortSignal): Promise<CollectResult> {
    const { store, config } = this.#context;
    const { queue } = store.snapshot;
    if (!queue?.isCurrent) return 'waiting';
    const pending = queue.jobs.filter(({ phase }) => phase === 'pending');
    const jobs = queue.jobs
      .filter(({ phase }) => phase !== 'pending')
      .concat(
        await fairShare(
          pending,
          config['jobs.max-pending'],
          ({ user }) => user,
          (a, b) => a.rawId - b.rawId,
        ),
      );

    const failures: string[] = [];
    await Promise.all(
      [...this.#known.keys()].map(async (records) => {
        try {
          this.#known.set(records, await matchRecords(records, jobs, signal));
        } catch (error) {
          failures.push(`MongoDB store ${records.name}: ${messageOf(error)}`);
        }
      }),
    );

    const best = new Map<string, Match>();
    for (const matches of this.#known.values()) {
      await forEachPaced(matches, ([id, match]) => isBetter(match, best.get(id)) && best.set(id, match));
    }
    store.update({ experiments: best });
    if (failures.length > 0) throw new Error(failures.sort().join('; '));
    return 'done';
  }

  async close(): Promise<void> {
    await Promise.all([...this.#known.keys()].map((records) => records.close()));
  }
}
