import { viewsOf } from '../assess/assess.js';
import { selectJobs } from '../assess/selection.js';
import { headingOf, recordOf } from '../listing/records.js';
import { append, type Body, compress, EMPTY_PART, finish, type Part } from '../prometheus/body.js';
import { Chunks } from '../prometheus/chunks.js';
import type { CollectorContext } from '../runtime/collector.js';
import type { CollectorStatus } from '../runtime/runner.js';
import type { Snapshot } from '../runtime/store.js';
import { forEachPaced } from '../util/pace.js';
import { printableJson } from '../util/text.js';

type ApiContext = Pick<CollectorContext, 'store' | 'config' | 'caller' | 'clock'>;

interface Rendered {
  readonly part: Part;
  readonly omitted: number;
  /** The last whole answer. Each one costs a compressor, so many clients at once must share it. */
  last?: { readonly heading: string; readonly body: Promise<Body> };
}

/** The job table as JSON. It is rendered only when someone asks, and then once per snapshot for all who do. */
export class JobApi {
  readonly #context: ApiContext;
  readonly #statuses: () => readonly CollectorStatus[];
  /** Weak, so that a rendering goes with its snapshot. */
  readonly #rendered = new WeakMap<Snapshot, Promise<Rendered>>();

  constructor(context: ApiContext, statuses: () => readonly CollectorStatus[]) {
    this.#context = context;
    this.#statuses = statuses;
  }

  async body(): Promise<Body> {
    const [{ snapshot }, statuses] = [this.#context.store, this.#statuses()];
    const rendered = this.#rendered.get(snapshot) ?? this.#render(snapshot);
    this.#rendered.set(snapshot, rendered);
    const table = await rendered;
    const heading = printableJson(headingOf(this.#context, snapshot, statuses, table.omitted));
    if (table.last?.heading !== heading) {
      table.last = { heading, body: finish(table.part, [Buffer.from(`,${heading.slice(1)}\n`)]) };
    }
    return table.last.body;
  }

  async #render(snapshot: Snapshot): Promise<Rendered> {
    const { config, clock } = this.#context;
    const { jobs, omitted } = await selectJobs(await viewsOf(snapshot, clock.steady()), config);
    const chunks = new Chunks();
    chunks.add(snapshot.queue ? '{"jobs":[' : '{"jobs":null');
    await forEachPaced(jobs.entries(), ([index, view]) =>
      chunks.add(`${index > 0 ? ',' : ''}\n${printableJson(recordOf(view))}`),
    );
    if (snapshot.queue) chunks.add('\n]');
    return { part: await append(EMPTY_PART, await compress(chunks.end())), omitted: omitted.running + omitted.pending };
  }
}
