import { viewsOf } from '../assess/assess.js';
import { selectJobs } from '../assess/selection.js';
import { FINISHED_TABLE, TALLY_TABLE } from '../collectors/accounting/tables.js';
import { PENDING_TABLE, QUEUE_TABLE } from '../collectors/jobs/tables.js';
import { totalsOf } from '../collectors/jobs/totals.js';
import { append, type Body, compress, EMPTY_PART, finish, type Part, type Section } from '../prometheus/body.js';
import { writeTable } from '../prometheus/writer.js';
import type { CollectorContext } from '../runtime/collector.js';
import type { CollectorStatus } from '../runtime/runner.js';
import type { Snapshot } from '../runtime/store.js';
import { messageOf } from '../util/errors.js';
import { COLLECTOR_TABLE, EXPORTER_TABLE, OMITTED_TABLE } from './exporter-tables.js';
import { JOB_TABLE } from './job-table.js';

type ExpositionContext = Pick<CollectorContext, 'store' | 'config' | 'clock' | 'telemetry' | 'warnings'>;

/** Keeps the answer to a scrape ready. It renders when data changes, never when it is scraped. */
export class Exposition {
  body: Body = EMPTY_PART;
  /** The snapshot that `body` shows. */
  shown: Snapshot | undefined;
  readonly #context: ExpositionContext;
  readonly #statuses: () => readonly CollectorStatus[];
  #snapshotPart: Part = EMPTY_PART;
  readonly #sections = new Map<string, { readonly inputs: readonly unknown[]; readonly section: Section }>();
  #rendering: Promise<void> | undefined;
  #omitted: Readonly<Record<string, number>> = {};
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
    if (snapshot !== this.shown) this.#snapshotPart = await append(EMPTY_PART, ...(await this.#sectionsOf(snapshot)));
    const own = [...(await writeTable(EXPORTER_TABLE, [snapshot])), ...(await writeTable(COLLECTOR_TABLE, statuses))];
    own.push(Buffer.from(await this.#context.telemetry.registry.metrics()));
    this.body = await finish(this.#snapshotPart, own);
    this.shown = snapshot;
  }

  async #sectionsOf(snapshot: Snapshot): Promise<Section[]> {
    const { queue, progress, usage, experiments, accounting } = snapshot;
    const jobs = await this.#section('jobs', [queue, progress, usage, experiments], () => this.#writeJobs(snapshot));
    const totals = await this.#section('totals', [queue?.jobs], async () => {
      const sums = await totalsOf(queue?.jobs ?? []);
      return [await writeTable(QUEUE_TABLE, sums.queue), await writeTable(PENDING_TABLE, sums.pending)].flat();
    });
    const finished = await this.#section('finished', [accounting], async () =>
      [
        await writeTable(FINISHED_TABLE, accounting?.jobs ?? []),
        await writeTable(TALLY_TABLE, accounting?.series ?? []),
      ].flat(),
    );
    return [jobs, totals, finished, await compress(await this.#writeOmitted(snapshot))];
  }

  /** Writes it anew only if one of the parts of the snapshot that it shows has been replaced. */
  async #section(name: string, inputs: readonly unknown[], write: () => Promise<Buffer[]>): Promise<Section> {
    const last = this.#sections.get(name);
    if (last?.inputs.every((input, index) => input === inputs[index])) return last.section;
    const section = await compress(await write());
    this.#sections.set(name, { inputs, section });
    return section;
  }

  async #writeJobs(snapshot: Snapshot): Promise<Buffer[]> {
    const { config, clock } = this.#context;
    const { jobs, omitted } = await selectJobs(await viewsOf(snapshot, clock.steady()), config);
    this.#omitted = snapshot.queue ? omitted : {};
    return writeTable(JOB_TABLE, jobs);
  }

  #writeOmitted({ accounting }: Snapshot): Promise<Buffer[]> {
    const rows = Object.entries<number>({ ...this.#omitted, ...(accounting && { finished: accounting.omitted }) });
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
