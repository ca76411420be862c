import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Description } from './table.js';

const INSTRUMENTS = {
  commands: {
    name: 'slurm_exporter_commands_total',
    help: 'Slurm commands that were run. outcome is success, error, timeout, not_found or too_large.',
    type: 'counter',
    labels: ['command', 'outcome'],
  },
  rejectedRows: {
    name: 'slurm_exporter_rejected_rows_total',
    help: "Rows of a command's output that could not be read, and were skipped.",
    type: 'counter',
    labels: ['command'],
  },
  progressReads: {
    name: 'slurm_exporter_progress_reads_total',
    help: "Looks at a job's progress, by what came of them.",
    type: 'counter',
    labels: ['outcome'],
  },
  progressQueueLength: {
    name: 'slurm_exporter_progress_queue_length',
    help: 'Jobs waiting to be read. Between rounds, those that the last round did not reach.',
    type: 'gauge',
    labels: [],
  },
  progressHungReads: {
    name: 'slurm_exporter_progress_hung_reads',
    help: 'Jobs with a read that timed out, and whose files have not answered since.',
    type: 'gauge',
    labels: [],
  },
} as const satisfies Record<string, Description>;

export const TELEMETRY_METRICS: readonly Description[] = Object.values(INSTRUMENTS);

/** Gauges that prom-client names like counters, which promtool rejects. Each has a twin with a `type` label. */
const MISNAMED = ['nodejs_active_handles_total', 'nodejs_active_requests_total', 'nodejs_active_resources_total'];

/** The exporter's own counters. No free text may reach them: prom-client merges label sets that contain `,name:`. */
export class Telemetry {
  readonly registry = new Registry();
  readonly commands: Counter = new Counter(this.#options(INSTRUMENTS.commands));
  readonly rejectedRows: Counter = new Counter(this.#options(INSTRUMENTS.rejectedRows));
  readonly progressReads: Counter = new Counter(this.#options(INSTRUMENTS.progressReads));
  readonly progressQueueLength: Gauge = new Gauge(this.#options(INSTRUMENTS.progressQueueLength));
  readonly progressHungReads: Gauge = new Gauge(this.#options(INSTRUMENTS.progressHungReads));

  addProcessMetrics(): void {
    collectDefaultMetrics({ register: this.registry });
    for (const name of MISNAMED) this.registry.removeSingleMetric(name);
  }

  #options({
    name,
    help,
    labels,
  }: Description): ConstructorParameters<typeof Counter>[0] & ConstructorParameters<typeof Gauge>[0] {
    return { name, help, labelNames: labels, registers: [this.registry] };
  }
}
