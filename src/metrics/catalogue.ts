import { FINISHED_TABLE, TALLY_TABLE } from '../collectors/accounting/tables.js';
import { PENDING_TABLE, QUEUE_TABLE } from '../collectors/jobs/tables.js';
import { type Description, describe } from '../prometheus/table.js';
import { TELEMETRY_METRICS } from '../prometheus/telemetry.js';
import { COLLECTOR_TABLE, EXPORTER_TABLE, OMITTED_TABLE } from './exporter-tables.js';
import { JOB_TABLE } from './job-table.js';

/** Every metric, under its heading in the reference. */
export const CATALOGUE: Readonly<Record<string, readonly Description[]>> = {
  Jobs: describe(JOB_TABLE),
  Queue: [...describe(QUEUE_TABLE), ...describe(PENDING_TABLE)],
  'Finished jobs': describe(FINISHED_TABLE),
  Accounting: describe(TALLY_TABLE),
  Exporter: [
    ...describe(COLLECTOR_TABLE),
    ...TELEMETRY_METRICS,
    ...describe(OMITTED_TABLE),
    ...describe(EXPORTER_TABLE),
  ],
};
