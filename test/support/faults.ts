import { join } from 'node:path';
import { expect } from 'vitest';
import { put, scratch } from './scratch.js';

/** A running job's progress file, and a check that the exporter still follows it. */
export function liveJob(id) {
  const WorkDir = scratch();
  let done = 1;
  const write = () => put(join(WorkDir, `slurm-${id}.progress`), `${done}/1000\n`);
  write();
  const staysFresh = (exporter) => {
    done++;
    write();
    return exporter.until(
      ({ value }) => expect(value('slurm_job_progress_ratio', { job_id: id })).toBe(done / 1000),
      90,
    );
  };
  return { WorkDir, staysFresh };
}

export function now() {
  return Math.floor(Date.now() / 1000);
}

export function expectSuccess({ value }, success, collectors = ['jobs', 'progress', 'usage', 'accounting']) {
  for (const collector of collectors) {
    expect(value('slurm_exporter_collector_success', { collector }), collector).toBe(success);
  }
}

export function sumOf({ all }, name, labels = {}) {
  return all(name, labels).reduce((sum, { value }) => sum + value, 0);
}
