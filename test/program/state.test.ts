import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { fast, startExporter } from '../support/exporter.js';
import { eventually, scratch } from '../support/scratch.js';
import { row } from '../support/squeue-rows.js';
import { standIn } from '../support/stand-in.js';

test('after kill -9 at any moment the state opens, with every ETA', async () => {
  const directory = scratch();
  const at = (minute) =>
    Array.from({ length: 300 }, (_, index) =>
      row(index + 1, { TimeUsed: `${minute}:00`, Comment: `progress=${minute}%` }),
    );
  const slurm = standIn({ jobs: at(1) });
  const start = () =>
    startExporter(
      [
        ...fast('100ms'),
        '--collector.progress.interval=1ms',
        '--all',
        '--no-collector.usage',
        `--state.dir=${directory}`,
      ],
      { env: slurm.env },
    );
  let exporter = await start();
  for (let minute = 1; minute <= 5; minute++) {
    slurm.set({ jobs: at(minute) });
    await exporter.until(({ value }) => expect(value('slurm_job_progress_ratio')).toBe(minute / 100));
  }
  await exporter.stop();
  await eventually(() => expect(existsSync(join(directory, 'progress.jsonl'))).toBe(true));

  for (const delay of [0, 7, 23, 61]) {
    exporter = await start();
    const { all } = await exporter.until(({ all }) => expect(all('slurm_job_progress_ratio')).toHaveLength(300));
    expect(all('slurm_job_estimated_remaining_seconds').map(({ value }) => Math.round(value / 60))).toEqual(
      Array(300).fill(95),
    );
    await sleep(delay);
    exporter.child.kill('SIGKILL');
    await exporter.child;
  }
  expect(readdirSync(directory).filter((name) => name.includes('corrupt'))).toEqual([]);
});
