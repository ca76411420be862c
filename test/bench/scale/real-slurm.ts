import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { JobsCollector } from '../../../src/collectors/jobs/collector.js';
import { createCommandRunner, slurmEnvironment } from '../../../src/slurm/command.js';
import { randomDelimiter } from '../../../src/slurm/rows.js';
import { squeueArguments } from '../../../src/slurm/squeue.js';
import { systemClock } from '../../../src/util/clock.js';
import { download, startDaemon, WITHOUT_CLUSTER } from './daemon.js';
import { atMost, type Figure, inTurns, short } from './figures.js';
import { contextOf, NEVER } from './simulation.js';

const SANDBOX = fileURLToPath(new URL('../../e2e/support/slurm-sandbox', import.meta.url));
const [RUNNING, PENDING] = [200, 10_000];
const SCRAPERS = 10;
const WATCHED_CYCLES = 2;

async function fill(cwd: string): Promise<void> {
  const submit = (times: number, flags: string): Promise<unknown> =>
    execa('sh', ['-c', `seq ${times} | xargs -P 2 -I{} sbatch --output=/dev/null ${flags}`], { cwd });
  await submit(RUNNING, "--time=60 --wrap='echo 3/8 >slurm-$SLURM_JOB_ID.progress; exec sleep 3000'");
  await submit(PENDING, '--hold --wrap=true');
  while ((await execa('squeue', ['-h', '-t', 'R'], { lines: true })).stdout.length < RUNNING) await sleep(1000);
}

/** By message type, without sdiag's own and those of the nodes and the database. */
async function rpcCounts(): Promise<Map<string, number>> {
  const byType = (await execa('sdiag')).stdout.matchAll(/^\s+(REQUEST_\w+)\s+\( *\d+\) count:(\d+)/gm);
  return new Map(
    [...byType]
      .filter(([, type]) => type !== 'REQUEST_STATS_INFO')
      .map(([, type = '', count]) => [type, Number(count)]),
  );
}

async function rpcsDuring(action: () => Promise<unknown>): Promise<number> {
  const before = await rpcCounts();
  await action();
  return [...(await rpcCounts())].reduce((sum, [type, count]) => sum + count - (before.get(type) ?? 0), 0);
}

async function pollAgainstSqueue(): Promise<Figure> {
  const context = contextOf({}, createCommandRunner({ timeout: 60, onOutcome: () => {} }), systemClock);
  const collector = new JobsCollector(context, 30);
  const args = squeueArguments({ users: [], accounts: [], partitions: [] }, randomDelimiter());
  const squeue = (): Promise<unknown> =>
    execa('squeue', args, { env: slurmEnvironment(process.env), stdout: 'ignore' });
  if ((await rpcsDuring(squeue)) === 0) throw new Error("sdiag does not show squeue's RPCs");
  const [poll = 0, alone = 0] = await inTurns(15, () => collector.collect({}, NEVER), squeue);
  if ((await collector.collect({}, NEVER)).data?.list.length !== RUNNING + PENDING)
    throw new Error('the poll missed jobs');
  return atMost(
    'Time of a jobs poll on real Slurm, against squeue alone',
    poll / alone,
    2,
    '×',
    `${short(poll)} ms against ${short(alone)} ms`,
  );
}

async function rpcsOfScrapes(): Promise<Figure> {
  const daemon = await startDaemon(
    [
      '--no-collector.history',
      ...WITHOUT_CLUSTER,
      ...['jobs', 'progress', 'usage', 'accounting'].map((name) => `--collector.${name}.interval=1h`),
    ],
    {},
  );
  await daemon.ran('usage');
  const scraper = async (): Promise<void> => {
    for (let scrape = 0; scrape < 100; scrape++) await download(daemon.url, 'gzip').then(() => sleep(100));
  };
  const rpcs = await rpcsDuring(() => Promise.all(Array.from({ length: SCRAPERS }, scraper)));
  await daemon.stop();
  return atMost(`Slurm RPCs caused by ${SCRAPERS} scrapers`, rpcs, 0, '', `${short(100 * SCRAPERS)} scrapes`);
}

async function* sstatLoad(): AsyncGenerator<Figure> {
  const daemon = await startDaemon(WITHOUT_CLUSTER, {});
  for (let cycle = 0; cycle < 2; cycle++) await daemon.ran('usage');
  await sleep(1000);
  let [oldest, isWatching] = [0, true];
  const watch = async (): Promise<void> => {
    for (; isWatching; await sleep(1000)) {
      const text = Buffer.concat(await download(daemon.url, 'identity')).toString();
      const times = [...text.matchAll(/^slurm_job_usage_timestamp_seconds\S+ (\d+)$/gm)].map(([, time]) =>
        Number(time),
      );
      if (times.length !== RUNNING) throw new Error(`only ${times.length} jobs have a sample`);
      oldest = Math.max(oldest, systemClock.wall() - Math.min(...times));
    }
  };
  const [watched, started] = [watch(), systemClock.steady()];
  const rpcs = await rpcsDuring(async () => {
    for (let cycle = 0; cycle < WATCHED_CYCLES; cycle++) await daemon.ran('usage');
  });
  const minutes = (systemClock.steady() - started) / 60;
  isWatching = false;
  await watched;
  await daemon.stop();
  yield {
    measure: "slurmctld RPCs per minute at 200 running jobs, nearly all of them sstat's",
    measured: short(rpcs / minutes),
  };
  yield { measure: 'Age of the oldest sstat sample at 200 running jobs', measured: `${short(oldest)} s` };
}

export async function* realSlurm(): AsyncGenerator<Figure> {
  const directory = mkdtempSync('/var/tmp/bench-');
  const sandbox = join(directory, 'slurm');
  process.env.SLURM_CONF = join(sandbox, 'slurm.conf');
  try {
    await execa(SANDBOX, ['up', sandbox], { env: { SANDBOX_PORT: '19817' }, stdio: 'ignore' });
    await fill(directory);
    yield await rpcsOfScrapes();
    yield await pollAgainstSqueue();
    yield* sstatLoad();
  } finally {
    await execa(SANDBOX, ['down', sandbox], { reject: false });
    rmSync(directory, { recursive: true, force: true });
  }
}
