import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/cli/settings.js';
import { describeScope, resolveScope } from '../../src/config/scope.js';
import { parseDuration } from '../../src/config/values.js';
import { put, scratch } from '../support/scratch.js';

function load(yaml, flags = {}, environment = {}) {
  const file = put(join(scratch(), 'c.yml'), yaml);
  try {
    return loadConfig({ 'config.file': file, ...flags }, environment);
  } catch (error) {
    return error.message.replaceAll(file, 'c.yml');
  }
}

test('flags beat the environment, which beats the file', () => {
  const yaml = 'slurm: {timeout: 1s}\nprogress: {timeout: 1s, concurrency: 1}';
  const environment = { SLURM_EXPORTER_SLURM_TIMEOUT: '2s', SLURM_EXPORTER_PROGRESS_TIMEOUT: '2s' };
  expect(load(yaml, { 'slurm.timeout': '3s' }, environment)).toMatchObject({
    'slurm.timeout': 3,
    'progress.timeout': 2,
    'progress.concurrency': 1,
    'collector.jobs.interval': 30,
  });
});

test.each([
  ['nested', 'collector:\n  usage:\n    enabled: false\n    interval: 1h30m\nslurm:\n  account: [007, b]\n'],
  ['dotted', 'collector.usage: no\ncollector.usage.interval: 90m\nslurm.account: 007, b\nweb:\n'],
  [
    'saved on Windows',
    '\ufeffcollector.usage: False \r\ncollector.usage.interval: "1h 30m"\r\nslurm.account: 007,b\r\n',
  ],
])('a file that is %s', (_, yaml) => {
  expect(load(yaml)).toMatchObject({
    'collector.usage': false,
    'collector.usage.interval': 5400,
    'slurm.account': ['007', 'b'],
  });
});

test('a file in UTF-16 is refused, with the fix', () => {
  expect(load(Buffer.from('\ufeffcollector.usage: off\n', 'utf16le'))).toBe(
    'c.yml is not UTF-8 text (it may be UTF-16); save it as UTF-8',
  );
});

const DURATION = 'a duration with a unit, from 1ms to 5d, such as 500ms, 30s, 5m or 1h30m';

test.each([
  ['slurm: {timout: 5s}', 'unknown key slurm.timout in c.yml; did you mean slurm.timeout?'],
  ['colour: red', 'unknown key colour in c.yml; --help lists the settings'],
  ['constructor: {}', 'unknown key constructor in c.yml; --help lists the settings'],
  ['slurm.timeout: 30', `slurm.timeout in c.yml is "30", but it must be ${DURATION}`],
  ['slurm.timeout: 1,5s', `slurm.timeout in c.yml is "1,5s", but it must be ${DURATION}`],
  ['slurm.timeout: 0s', `slurm.timeout in c.yml is "0s", but it must be ${DURATION}`],
  [
    'jobs.max-running: 10.000',
    'jobs.max-running in c.yml is "10.000", but it must be a whole number from 0 to 10000000, without separators',
  ],
  ['slurm.user: a b', 'slurm.user in c.yml is "a b", but it must be a comma-separated list of names'],
  ['slurm.timeout: 1s\nslurm: {timeout: 2s}', 'slurm.timeout is set twice in c.yml; keep one'],
  ['all:true', 'c.yml must hold "key: value" lines, with a space after each colon'],
  ['slurm:\n\tuser: a', 'c.yml is not valid YAML: Tabs are not allowed as indentation at line 2, column 1'],
])('%j is refused', (yaml, message) => expect(load(yaml)).toBe(message));

test('a misspelt variable is refused, and those that Kubernetes adds are not', () => {
  expect(load('', {}, { SLURM_EXPORTER_LOG_LEVL: 'debug' })).toBe(
    'unknown environment variable SLURM_EXPORTER_LOG_LEVL; did you mean SLURM_EXPORTER_LOG_LEVEL?',
  );
  const links = { SLURM_EXPORTER_PORT: 'x', SLURM_EXPORTER_SERVICE_HOST: 'x', SLURM_EXPORTER_PORT_10341_TCP_ADDR: 'x' };
  expect(load('', {}, links)).toHaveProperty('demo', false);
});

test.each([
  [':10341', { host: undefined, port: 10_341 }],
  ['[::1]:80', { host: '::1', port: 80 }],
  ['localhost:0', { host: 'localhost', port: 0 }],
])('listen address %s', (text, address) =>
  expect(loadConfig({ 'web.listen-address': text }, {})['web.listen-address']).toEqual(address),
);

test('a duration is the sum of its parts', () => {
  fc.assert(
    fc.property(
      fc.nat(99),
      fc.nat(99),
      fc.nat(99),
      (h, m, s) => parseDuration(`${h}h${m}m${s}s`) === h * 3600 + m * 60 + s,
    ),
  );
});

describe('scope', () => {
  test.each([
    [500, {}, 'jobs of user1'],
    [0, {}, 'jobs of all users'],
    [450, {}, 'jobs of all users'],
    [0, { all: false }, 'jobs of user1'],
    [500, { all: true }, 'jobs of all users'],
    [500, { 'slurm.account': 'lab' }, 'jobs of all users in account lab'],
    [0, { 'slurm.user': 'a,b', 'slurm.partition': 'gpu' }, 'jobs of a, b in partition gpu'],
  ])('uid %d with %j', (uid, flags, scope) => {
    expect(describeScope(resolveScope(loadConfig(flags, {}), { uid, name: 'user1' }, { slurmUid: 450 }))).toBe(scope);
  });
});

test('an account may hold a space', () => {
  expect(load('', { 'slurm.account': 'deep lab, b' })['slurm.account']).toEqual(['deep lab', 'b']);
});

test('~ is the home directory in every path', () => {
  const home = homedir();
  const yaml = `
state.dir: ~/state
web.config.file: ~${userInfo().username}/web.yml
progress.file: [~/%j, a/~/b, ~%j.txt]
experiments.stores: [{uri: "mongodb://db/?tlsCAFile=~/ca.pem", database: a, collection: b, password-file: ~/secret}]`;
  expect(load(yaml)).toMatchObject({
    'state.dir': `${home}/state`,
    'web.config.file': `${home}/web.yml`,
    'progress.file': [`${home}/%j`, 'a/~/b', '~%j.txt'],
    'experiments.stores': [
      { uri: `mongodb://db/?tlsCAFile=${encodeURIComponent(home)}/ca.pem`, 'password-file': `${home}/secret` },
    ],
  });
  expect(load('state.dir: ~somebody-else/state')).toMatch(/~ can stand only for your own home/);
});
