// Jobs that report nothing. The tests mostly wait, so they run side by side, on a cluster that enforces memory.
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fast, runProgram, startExporter } from '../support/exporter.js';
import { cleanUps } from '../support/prometheus.js';
import { eventually } from '../support/scratch.js';
import { startCluster, USER1 } from './support/cluster.js';

const cleanUp = cleanUps();
let [cluster, exporter] = [null, null];

beforeAll(async () => {
  cluster = await startCluster({ enforceMemory: true }, cleanUp.add);
  const flags = [...fast('1s'), '--risk.idle-after=15s', '--risk.hold=1s'];
  exporter = await startExporter(flags, { ...cluster.as(USER1), cleanUp: cleanUp.add });
});
afterAll(cleanUp.run);

const CHATTY = 'while sleep 1; do echo busy; done';

/** Waits for a risk, and gives it with the job's record. */
function riskOf(id, kind, seconds) {
  return eventually(async () => {
    const job = (await (await fetch(`${exporter.url}/api/v1/jobs`)).json()).jobs.find(({ job_id }) => job_id === id);
    const risk = job?.verdict.find((each) => each.risk === kind);
    expect(risk).toBeDefined();
    return { job, ...risk };
  }, seconds);
}

/** As the job's owner would. */
function paste(advice) {
  const { env, uid, gid } = cluster.as(USER1);
  return execa('sh', ['-c', advice], { env, uid, gid, cwd: '/' });
}

describe.concurrent('silent jobs', () => {
  test('one whose earlier runs took longer than its limit is flagged before it starts, and the advice mends it', async () => {
    const submit = (name, ...flags) =>
      cluster.submit(`timeout 66 sh -c '${CHATTY}'; true`, [`--job-name=${name}`, ...flags]);
    for (const run of [1, 2, 3, 4, 5]) await submit(`fold_${run}`, '--time=5');
    const held = await submit('fold_6', '--time=1', '--hold');
    await eventually(
      async () => expect((await riskOf(held.id, 'time', 1)).message).toContain('last 5 runs of fold_*'),
      120,
    );

    const running = await submit('fold_7', '--time=1');
    expect(await riskOf(running.id, 'time', 15)).toMatchObject({
      severity: 'warning',
      job: { forecast_basis: 'history' },
    });
    expect((await runProgram(['jobs'], cluster.as(USER1))).stdout).toMatch(/fold_7.*will run out of time/);

    await paste((await riskOf(held.id, 'time', 1)).advice);
    await exporter.until(({ value }) => {
      expect(value('slurm_job_time_limit_seconds', { job_id: held.id })).toBe(120);
      expect(value('slurm_job_risk', { job_id: held.id })).toBeUndefined();
    });
  });

  test("an array's pending tasks are flagged once the first have timed out, and the advice mends them", async () => {
    const { id } = await cluster.submit(CHATTY, ['--job-name=sweep', '--time=1', '--array=1-50%3']);
    const risk = await eventually(async () => {
      const found = await riskOf(id, 'time', 1);
      expect(found).toMatchObject({ severity: 'warning', job: { forecast_basis: 'siblings' } });
      return found;
    }, 140);
    expect(risk.job.pending_tasks).toBeGreaterThanOrEqual(44);
    await paste(risk.advice);
    expect(await cluster.slurm('squeue', '-h', '-j', id, '-t', 'PENDING', '-o', '%l')).toBe('2:00');
  });

  test('a leak is called before 85%', async () => {
    const leak = `import time\nheld = []\nwhile True: held.append(b'x' * (1 << 20)); print(flush=True); time.sleep(0.4)`;
    const { id } = await cluster.submit(`/usr/bin/python3 -c "${leak}"`, ['--job-name=leak', '--time=20', '--mem=200']);
    const { job, severity, message } = await riskOf(id, 'memory', 120);
    expect({ severity, message }).toEqual({ severity: 'warning', message: expect.stringContaining('full in') });
    expect(job.memory_used_bytes / job.memory_requested_bytes).toBeLessThan(0.85);
    expect(job.memory_exhaustion_seconds).toBeLessThan(120);
  });

  test('a hang is found, and a job that only waits by design is not', async () => {
    const waiting = await cluster.submit('sleep 600', ['--job-name=jupyter', '--time=20']);
    const { id } = await cluster.submit('echo start; sleep 600', ['--job-name=hang', '--time=20']);
    expect(await riskOf(id, 'stalled', 90)).toMatchObject({ severity: 'warning', advice: `scancel ${id}` });
    const { value } = await exporter.scrape();
    expect(value('slurm_job_output_idle_seconds', { job_id: id })).toBeGreaterThanOrEqual(15);
    expect(value('slurm_job_risk', { job_id: waiting.id })).toBeUndefined();
  });

  test('64 CPUs and 200 GiB that are hardly used are pointed out', async () => {
    const { id } = await cluster.submit(CHATTY, ['--job-name=hoard', '--time=20', '-c64', '--mem=200G']);
    expect((await riskOf(id, 'idle', 90)).message).toMatch(/a tenth of its 64 CPUs.* of 200 GiB/);
  });
});
