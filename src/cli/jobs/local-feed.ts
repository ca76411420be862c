import { viewsOf } from '../../assess/assess.js';
import { createCollectors } from '../../collectors/index.js';
import { JobsCollector } from '../../collectors/jobs/index.js';
import { createReaderPool, ProgressCollector } from '../../collectors/progress/collector.js';
import type { Search } from '../../listing/explain.js';
import type { Listing } from '../../listing/listing.js';
import { headingOf, recordOf } from '../../listing/records.js';
import type { SourceFinding } from '../../progress/sources/index.js';
import type { Readers } from '../../reader/pool.js';
import type { Collector } from '../../runtime/collector.js';
import { Runner } from '../../runtime/runner.js';
import type { Session } from '../session.js';
import { type Feed, findJob } from './feed.js';

/** Runs the daemon's own collectors in this process. */
export class LocalFeed implements Feed {
  readonly #session: Session;
  readonly #runners: Runner[] = [];
  #isClosed = false;

  constructor(session: Session) {
    this.#session = session;
  }

  async first(): Promise<Listing> {
    await this.#run(createCollectors(this.#session));
    return this.#listing();
  }

  follow(onListing: (listing: Listing) => void): void {
    // One collector sets the pace, so that a pipe does not get a table for each of them.
    const leader = this.#session.config['collector.progress'] ? 'progress' : 'jobs';
    this.#runners[0]?.start(({ name }) => name === leader && void this.#listing().then(onListing));
  }

  async look(jobId: string): Promise<{ listing: Listing; search?: Search }> {
    const session = this.#session;
    await this.#run([new JobsCollector(session)]);
    const { queue } = session.store.snapshot;
    const job = findJob(queue?.jobs ?? [], jobId, ({ id, rawId }) => [id, rawId]);
    if (!queue || !job) return { listing: await this.#listing() };

    session.store.update({ queue: { ...queue, jobs: [job] } });
    let findings: readonly SourceFinding[] = [];
    const pool = createReaderPool(session);
    const witnessed: Readers = {
      read: async (...args) => {
        const reply = await pool.read(...args);
        findings = reply?.findings ?? [{ source: 'file', outcome: 'reader_failed' }];
        return reply;
      },
      isStuckOn: (mount) => pool.isStuckOn(mount),
      endRound: () => pool.endRound(),
      close: () => pool.close(),
    };
    await this.#run([new ProgressCollector(session, witnessed)]);
    return { listing: await this.#listing(), search: { job, findings, config: session.config } };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#runners.map((runner) => runner.stop()));
    await this.#session.close();
  }

  async #run(collectors: readonly Collector[]): Promise<void> {
    const runner = new Runner(collectors, this.#session);
    this.#runners.push(runner);
    if (!this.#isClosed) await runner.runEach();
  }

  async #listing(): Promise<Listing> {
    const { store, clock } = this.#session;
    const { snapshot } = store;
    const heading = headingOf(
      this.#session,
      snapshot,
      this.#runners.flatMap(({ statuses }) => statuses),
      0,
    );
    return { ...heading, jobs: snapshot.queue ? (await viewsOf(snapshot, clock.steady())).map(recordOf) : null };
  }
}
