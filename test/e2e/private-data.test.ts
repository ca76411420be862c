import { expect, onTestFinished, test } from 'vitest';
import { runProgram } from '../support/exporter.js';
import { startCluster, USER1, USER2 } from './support/cluster.js';

test('under PrivateData a user who asks for all jobs gets their own, and root gets all', async () => {
  const { as, submit } = await startCluster({ conf: ['PrivateData=jobs'] }, onTestFinished);
  for (const user of [USER1, USER2]) await submit('true', ['--hold'], { user });
  const ownersSeenBy = async (user) => {
    const { stdout } = await runProgram(['jobs', '--all', '--json'], { ...as(user), reject: true });
    return JSON.parse(stdout).map((job) => job.user);
  };
  expect(await ownersSeenBy(USER1)).toEqual([USER1.name]);
  expect((await ownersSeenBy()).sort()).toEqual([USER1.name, USER2.name]);
});
