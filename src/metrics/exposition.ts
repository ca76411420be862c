import type { Assessor } from '../assess/assessor.js';
import type { Selection } from '../assess/selection.js';
import { COLLECTORS } from '../collectors/index.js';
import type { CollectorStatus } from '../model/collector-status.js';
import type { Snapshot } from '../model/snapshot.js';
import { append, type Body, compress, EMPTY_PART, finish, type Part, type Section } from '../prometheus/body.js';
import { type TableOf, writeTable } from '../prometheus/writer.js';
import type { Deps } from '../runtime/collector.js';
import type { Store } from '../runtime/store.js';
import { messageOf } from '../util/errors.js';
import { COLLECTOR_TABLE, EXPORTER_TABLE, OMITTED_TABLE } from './exporter-tables.js';
import { JOB_TABLES } from './job-table.js';

interface ExpositionContext extends Pick<Deps, 'telemetry' | 'warnings'> {
  readonly store: Store;
  readonly assessor: Assessor;
}

/** Keeps the answer to a scrape ready. It renders when data changes, never when it is scraped. */
export class Exposition {
  body: Body = EMPTY_PART;
  /** Whether `body` has ever held a job list. */
  hasShownJobs = false;
  /** The snapshot that `body` shows. */
  #shown: Snapshot | undefined;
  readonly #context: ExpositionContext;
  readonly #statuses: () => readonly CollectorStatus[];
  #snapshotPart: Part = EMPTY_PART;
  readonly #sections = new Map<object, { readonly data: unknown; readonly section: Section }>();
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
        this.#context.warnings.warn(messageOf(error), { cause: messageOf(error) }, 'cannot render the metrics');
      });
    }
    this.#rendering = undefined;
  }

  async #render(): Promise<void> {
    const { snapshot } = this.#context.store;
    // Taken with the snapshot, so that no success is shown before the data that it brought.
    const statuses = this.#statuses().filter(({ state }) => state !== 'unsupported');
    if (snapshot !== this.#shown) this.#snapshotPart = await append(EMPTY_PART, ...(await this.#sectionsOf(snapshot)));
    const own = [...(await writeTable(EXPORTER_TABLE, [snapshot])), ...(await writeTable(COLLECTOR_TABLE, statuses))];
    own.push(Buffer.from(await this.#context.telemetry.registry.metrics()));
    this.body = await finish(this.#snapshotPart, own);
    this.#shown = snapshot;
    this.hasShownJobs ||= snapshot.jobs !== undefined;
  }

  async #sectionsOf(snapshot: Snapshot): Promise<Section[]> {
    const { jobs, omitted } = await this.#context.assessor.jobsOf(snapshot);
    const sections = [await this.#section(JOB_TABLES, jobs)];
    for (const { name, tables } of COLLECTORS) {
      if (tables.length > 0) sections.push(await this.#section(tables, snapshot[name]));
    }
    return [...sections, await compress(await this.#writeOmitted(omitted, snapshot))];
  }

  /** Writes the tables anew only if their data has been replaced. */
  async #section<Data>(tables: readonly TableOf<Data>[], data: Data | undefined): Promise<Section> {
    const last = this.#sections.get(tables);
    if (last && last.data === data) return last.section;
    const text: Buffer[][] = [];
    if (data !== undefined) for (const table of tables) text.push(await table.write(data));
    const section = await compress(text.flat());
    this.#sections.set(tables, { data, section });
    return section;
  }

  #writeOmitted(queued: Selection['omitted'], { accounting }: Snapshot): Promise<Buffer[]> {
    const rows = Object.entries<number>({ ...queued, ...(accounting && { finished: accounting.omitted }) });
    for (const [kind, count] of rows.filter(([, omitted]) => omitted > 0)) {
      this.#context.warnings.warn(
        kind,
        { flag: `--jobs.max-${kind}`, count },
        'jobs past a cap have no series of their own',
      );
    }
    return writeTable(OMITTED_TABLE, rows);
  }
}
