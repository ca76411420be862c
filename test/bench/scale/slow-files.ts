import childProcess, { type ForkOptions } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { atLeast, atMost, type Figure, milliseconds, short } from './figures.js';
import { preload } from './preload.js';
import { type Flags, simulate } from './simulation.js';

const JOBS = 1000;
const DELAY_MS = 20;
const { fork } = childProcess;

function instrumentReaders(notes: string): void {
  const hook = preload('slow-files-preload.ts');
  const instrumented = (file: URL, args: string[], { env, execArgv = [], ...options }: ForkOptions): unknown =>
    fork(file, args, {
      ...options,
      env: { ...env, BENCH_NOTES: notes, BENCH_FILES: tmpdir() },
      execArgv: [...execArgv, hook],
    });
  Object.assign(childProcess, { fork: instrumented });
  syncBuiltinESMExports();
}

/** The third round of a slow day, in which every job that advances has written its file again. */
async function roundMilliseconds(flags: Flags, slowFrom: number, setDelay: (ms: number) => void): Promise<number> {
  const simulation = await simulate(JOBS, flags);
  let taken = 0;
  for (let round = 1; round <= 3; round++) {
    setDelay(round >= slowFrom ? DELAY_MS : 0);
    simulation.pass(10);
    await simulation.collect('jobs');
    taken = await milliseconds(() => simulation.collect('progress'));
  }
  const known = [...(simulation.context.store.snapshot.progress?.jobs.values() ?? [])].filter(({ source }) => source);
  await simulation.close();
  if (known.length !== JOBS) throw new Error(`only ${known.length} jobs were read`);
  return taken;
}

async function* operations(notes: string): AsyncGenerator<Figure> {
  const simulation = await simulate(JOBS);
  simulation.pass(1);
  await simulation.collect('jobs');
  const rounds: string[][] = [];
  for (let round = 0; round < 40; round++) {
    writeFileSync(notes, '');
    await simulation.collect('progress');
    rounds.push(readFileSync(notes, 'latin1').split('\n').slice(0, -1));
  }
  await simulation.close();
  const settled = rounds.slice(20).sort((a, b) => a.length - b.length);
  const usual = settled[settled.length / 2] ?? [];
  const detail = `${short(usual.length / JOBS)} per job; ${short(settled.flat().length / settled.length / JOBS)} with probes`;
  yield atMost(
    'File operations per watched file of an unchanged job, per round',
    usual.length / new Set(usual).size,
    1,
    '',
    detail,
  );
}

export async function* slowFiles(): AsyncGenerator<Figure> {
  const directory = mkdtempSync(join(tmpdir(), 'bench-'));
  const notes = join(directory, 'operations');
  try {
    const setDelay = (ms: number): void => writeFileSync(`${notes}.delay`, '.'.repeat(ms));
    instrumentReaders(notes);
    setDelay(0);
    yield* operations(notes);
    const ours = await roundMilliseconds({}, 1, setDelay);
    // It keeps nothing from a slow round that would help it, so it is spared the first two.
    const serial = await roundMilliseconds({ 'progress.concurrency': 1 }, 3, setDelay);
    const detail = `${short(ours / 1000)} s against ${short(serial / 1000)} s for 1,000 jobs of 102 owners`;
    yield atLeast(
      `Speed of a progress round with ${DELAY_MS} ms per file operation, against one by one`,
      serial / ours,
      25,
      '×',
      detail,
    );
  } finally {
    Object.assign(childProcess, { fork });
    syncBuiltinESMExports();
    rmSync(directory, { recursive: true });
  }
}
