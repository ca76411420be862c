import type { CollectorContext } from '../collectors/collector.js';
import type { CollectorStatus } from '../collectors/runner.js';
import { selectJobs } from '../snapshot/selection.js';
import type { Snapshot } from '../snapshot/store.js';
import { totalsOf } from '../snapshot/totals.js';
import { viewsOf } from '../snapshot/view.js';
import { messageOf } from '../util/errors.js';
import { FINISHED_TABLE, TALLY_TABLE } from './accounting-tables.js';
import { append, type Body, EMPTY_PART, finish, type Part } from './body.js';
import { COLLECTOR_TABLE, EXPORTER_TABLE, OMITTED_TABLE } from './exporter-tables.js';
import { JOB_TABLE } from './job-table.js';
import { PENDING_TABLE, QUEUE_TABLE } from './queue-tables.js';
import { writeTable } from './writer.js';

type ExpositionContext = Pick<CollectorContext, 'store' | 'config' | 'clock' | 'telemetry' | 'once'>;

/** Keeps the answer to a scrape ready. It renders when data changes, never when it is scraped. */
export class Exposition {
  body: Body = finish(EMPTY_PART);
  /** The snapshot that `body` shows. */
  shown: Snapshot | undefined;
  readonly #context: ExpositionContext;
  readonly #statuses: () => readonly CollectorStatus[];
  #snapshotPart: Part = EMPTY_PART;
  #rendering: Promise<void> | undefined;
  #isDue = false;

  constructor(context: ExpositionContext, statuses: () => readonly CollectorStatus[]) {
    this.#context = context;
    this.#statuses = statuses;
  }

  /** Brings the body up to date. Calls that come during a render share the next one. */
  refresh(): Promise<void> {
    this.#isDue = true;
    this.#rendering ??= this.#renderWhileDue();
    return this.#rendering;
  }

  async #renderWhileDue(): Promise<void> {
    while (this.#isDue) {
      this.#isDue = false;
      await this.#render().catch((error: unknown) => {
        this.#context.once.warn(messageOf(error), { cause: messageOf(error) }, 'cannot render the metrics');
      });
    }
    this.#rendering = undefined;
  }

  async #render(): Promise<void> {
    const { snapshot } = this.#context.store;
    // Taken with the snapshot, so that no success is shown before the data that it brought.
    const statuses = this.#statuses().filter(({ state }) => state !== 'unsupported');
    if (snapshot !== this.shown) this.#snapshotPart = await append(EMPTY_PART, await this.#writeSnapshot(snapshot));
    const own = await writeTable(COLLECTOR_TABLE, statuses);
    own.push(Buffer.from(await this.#context.telemetry.registry.metrics()));
    this.body = finish(await append(this.#snapshotPart, own));
    this.shown = snapshot;
  }

  async #writeSnapshot(snapshot: Snapshot): Promise<Buffer[]> {
    const { config, clock, once } = this.#context;
    const { jobs, omitted } = selectJobs(await viewsOf(snapshot, clock.steady()), config);
    const totals = await totalsOf(snapshot.queue?.jobs ?? []);
    const omittedRows = snapshot.queue ? Object.entries(omitted) : [];
    if (snapshot.accounting) omittedRows.push(['finished', snapshot.accounting.omitted]);
    for (const [kind, count] of omittedRows) {
      if (count > 0)
        once.warn(kind, { flag: `--jobs.max-${kind}`, count }, 'jobs past a cap have no series of their own');
    }
    return [
      await writeTable(JOB_TABLE, jobs),
      await writeTable(QUEUE_TABLE, totals.queue),
      await writeTable(PENDING_TABLE, totals.pending),
      await writeTable(FINISHED_TABLE, snapshot.accounting?.jobs ?? []),
      await writeTable(TALLY_TABLE, snapshot.accounting?.series ?? []),
      await writeTable(OMITTED_TABLE, omittedRows),
      await writeTable(EXPORTER_TABLE, [snapshot]),
    ].flat();
  }
}
