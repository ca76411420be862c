import { expect, test } from 'vitest';
import { createSlurmClient } from '../../src/slurm/client.js';
import { createCommandRunner } from '../../src/slurm/command.js';
import { SlurmError } from '../../src/slurm/error.js';
import { NEVER } from '../support/context.js';

const FILTER = { users: ['nosuch'], accounts: [], partitions: [] };
const CALLS = {
  scontrol: (client) => client.site(NEVER),
  squeue: (client) => client.jobs(FILTER, NEVER),
  sacct: (client) => client.finished({ filter: FILTER, window: { from: 0, to: 1 } }, NEVER),
  sstat: (client) => client.liveSteps([1], NEVER),
};

async function failureOf(command, prefix, timeout = 20) {
  const outcomes = [];
  const run = createCommandRunner({ timeout, prefix, onOutcome: (_, outcome) => outcomes.push(outcome) });
  const error = await CALLS[command](createSlurmClient(run, () => () => {})).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SlurmError);
  return { kind: error.kind, fix: error.fix, outcomes };
}

const printing = (stderr, then) => ['sh', '-c', `echo "$0" >&2; ${then}`, stderr];

// The words and exit codes are those of Slurm 22.05 and 26.05, except in the last two rows.
const NO_MUNGE = 'error: slurm_send_node_msg: auth_g_create: REQUEST_JOB_INFO has authentication error';
const NO_DATABASE = 'sacct: error: Problem talking to the database:';
test.each([
  ['squeue', 1, 'slurm_load_jobs error: Unable to contact slurm controller (connect failure)', 'unreachable', /ping/],
  ['scontrol', 1, 'slurm_load_ctl_conf error:Protocol authentication error', 'unauthenticated', /munged/],
  ['sacct', 1, `${NO_DATABASE} Connection refused`, 'unreachable', /slurmdbd/],
  ['sacct', 1, `${NO_DATABASE} Protocol authentication error`, 'unauthenticated', /munged/],
  ['sstat', 0, `sstat: ${NO_MUNGE}\nsstat: error: couldn't get steps for job 1`, 'unauthenticated', /munged/],
  ['squeue', 1, 'squeue: fatal: Unable to process configuration file', 'not_configured', /SLURM_CONF/],
  ['squeue', 0, 'squeue: error: Invalid user: nosuch', 'unknown_user', /id NAME/],
  ['sacct', 1, 'sacct: error: Invalid user id: nosuch', 'unknown_user', /id NAME/],
  ['sstat', 0, 'sstat: error: problem getting step_layout for StepId=1.batch: Invalid user id', 'denied', /owner/],
  ['sacct', 1, 'Slurm accounting storage is disabled', 'unsupported', /by hand/],
  ['sacct', 0, 'sacct: error: slurmdbd: Too wide of a date range in query', 'range_refused', /by hand/],
  ['squeue', 1, 'something new', 'failed', /by hand/],
])('%s, exit code %i: %s', async (command, code, stderr, kind, fix) => {
  expect(await failureOf(command, printing(stderr, `exit ${code}`))).toMatchObject({
    kind,
    fix: expect.stringMatching(fix),
  });
});

test('waiting for a missing slurm.conf is not taken for a slow controller', async () => {
  const stderr = 'squeue: error: s_p_parse_file: cannot stat file /a.conf: No such file or directory, retrying in 1sec';
  expect((await failureOf('squeue', printing(stderr, 'sleep 60'), 1)).kind).toBe('not_configured');
});

test.each([
  ['squeue', 'not_installed'],
  ['sacct', 'unsupported'],
])('a missing %s is %s', async (command, kind) => {
  expect(await failureOf(command, ['/nonexistent/slurm'])).toMatchObject({ kind, outcomes: ['not_found'] });
});
