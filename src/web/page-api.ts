import type { AssessedJob } from '../assess/assess.js';
import type { EndedJob } from '../assess/ending.js';
import { detailsOf } from '../listing/detail.js';
import type { Heading } from '../listing/listing.js';
import { endedRecordOf, headingOf, recordOf } from '../listing/records.js';
import {
  type AnyRecord,
  arraySummaryOf,
  isNotYetJudged,
  JobIndex,
  parseViewQuery,
  usualOrder,
} from '../listing/view.js';
import type { JobDetail, View } from '../listing/views.js';
import { type Body, bodyOf } from '../prometheus/body.js';
import { compress } from '../prometheus/section.js';
import type { Runner } from '../runtime/runner.js';
import { flatMapPaced } from '../util/pace.js';
import { printableJson } from '../util/text.js';
import type { ApiContext } from './job-api.js';

/** An index is dropped when no page has asked for this long. */
const KEPT_MS = 30_000;

const NOTHING: readonly never[] = [];

type Collectors = Pick<Runner, 'statuses' | 'isStarting'>;

interface Current {
  readonly isStarting: boolean;
  readonly heading: Heading;
  readonly jobs: readonly AssessedJob[] | undefined;
  readonly ended: readonly EndedJob[];
}

async function bodyOfJson(value: View | JobDetail): Promise<Body> {
  // They are small, so slow clients of them need not be cut off as those of an old rendering are.
  return bodyOf(NOTHING, await compress(`${printableJson(value)}\n`));
}

/** What the page asks for: a part of the table, or one job. */
export class PageApi {
  readonly #context: ApiContext;
  readonly #collectors: Collectors;
  #last: { readonly jobs: unknown; readonly ended: unknown; readonly index: Promise<JobIndex> } | undefined;
  readonly #expiry = setTimeout(() => {
    this.#last = undefined;
  }, KEPT_MS).unref();

  constructor(context: ApiContext, collectors: Collectors) {
    this.#context = context;
    this.#collectors = collectors;
  }

  async view(parameters: URLSearchParams): Promise<Body> {
    const current = await this.#current();
    const index = await this.#indexOf(current);
    const table = current.jobs
      ? index.view(parseViewQuery(parameters), current.isStarting)
      : { rows: null, counts: null, total_rows: 0 };
    return bodyOfJson({ ...current.heading, ...index.choices, ...table });
  }

  /** Undefined for a job that is not known. It may be past the caps, since a notification can link to any. */
  async job(id: string): Promise<Body | undefined> {
    const { assessor, store, config } = this.#context;
    const { heading, ended, isStarting } = await this.#current();
    const { all = [] } = await assessor.jobsOf(store.snapshot);
    const arrayId = id.split('_', 1)[0];
    const isRelated = ({ job }: AssessedJob | EndedJob): boolean =>
      job.id === id || String(job.arrayJobId) === arrayId || String(job.rawId) === id;
    const [queued, over] = [all.filter(isRelated), ended.filter(isRelated)];
    const tasks = [
      ...(await flatMapPaced(queued, (each): AnyRecord[] => [recordOf(each)])),
      ...over.map(endedRecordOf),
    ].sort(usualOrder);
    const record = tasks.find(({ job_id }) => job_id === id) ?? (id === arrayId ? tasks[0] : undefined);
    if (!record) return undefined;
    const assessed = queued.find(({ job }) => job.id === record.job_id);
    const finished = over.find(({ job }) => job.id === record.job_id);
    const trail = assessed ? assessed.trail : finished && assessor.lastKnown.trailOf(finished.job);
    const details = detailsOf(record, assessed, trail, heading.polled_timestamp_seconds, config);
    return bodyOfJson({
      ...record,
      ...details,
      array: arraySummaryOf(tasks, tasks),
      not_yet_judged: isNotYetJudged(record, isStarting),
      exporter: heading,
    });
  }

  async #current(): Promise<Current> {
    const { isStarting } = this.#collectors;
    const { store, assessor } = this.#context;
    const [{ snapshot }, statuses] = [store, this.#collectors.statuses];
    const { jobs, omitted } = await assessor.jobsOf(snapshot);
    return {
      isStarting,
      jobs,
      ended: (await assessor.endedOf(snapshot)) ?? NOTHING,
      heading: headingOf(this.#context, snapshot, statuses, omitted),
    };
  }

  #indexOf({ jobs, ended }: Current): Promise<JobIndex> {
    const build = async (): Promise<JobIndex> =>
      new JobIndex([...(await flatMapPaced(jobs ?? [], (each) => [recordOf(each)])), ...ended.map(endedRecordOf)]);
    if (!this.#last || this.#last.jobs !== jobs || this.#last.ended !== ended)
      this.#last = { jobs, ended, index: build() };
    this.#expiry.refresh();
    return this.#last.index;
  }
}
