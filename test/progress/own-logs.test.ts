import { expect, test } from 'vitest';
import { watchedJob } from '../support/watched-job.js';

const lammpsLog = (step) => `LAMMPS (22 Jul 2025)\nrun 400\n   Step   Temp\n   0   1.1\n   ${step}   1.2\n`;
const outcomesOf = ({ findings }) => findings.map(({ outcome }) => outcome);

test("a program's own log is found in the working directory, and followed", async () => {
  const { write, append, look } = watchedJob();
  write('log.lammps', lammpsLog(100), 5);
  write('notes.log', 'step 9/10\n', 5);
  expect(await look(10)).toMatchObject({ fraction: 0.25, source: 'log', format: 'lammps' });
  append('log.lammps', '   200   1.2\n', 15);
  expect((await look(20)).fraction).toBe(0.5);
});

test('one from before this attempt is not', async () => {
  const { write, look } = watchedJob();
  write('log.lammps', lammpsLog(100), -60);
  const seen = await look(10);
  expect(seen.fraction).toBeUndefined();
  expect(outcomesOf(seen)).toContain('old_log');
});

test("beside another job, only a log with the job's id counts, also after that job has ended", async () => {
  const { write, look } = watchedJob();
  write('log.lammps', lammpsLog(100), 5);
  write('log.4', lammpsLog(200), 5);
  for (const seen of [await look(10, { neighbours: 1 }), await look(20)]) {
    expect(seen.fraction).toBeUndefined();
    expect(outcomesOf(seen)).toContain('shared_directory');
  }
  write('log.3', lammpsLog(300), 25);
  await look(30);
  expect((await look(40)).fraction).toBe(0.75);
});

test('the directory of a large sweep is not searched', async () => {
  const { write, look } = watchedJob();
  write('log.3', lammpsLog(300), 5);
  expect((await look(10, { neighbours: 20 })).fraction).toBeUndefined();
});
