import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { isAllowedHost } from '../../src/web/security/hosts.js';

test.each([
  ...[
    '',
    'localhost:8080',
    'LOCALHOST.:1',
    'jobs.localhost',
    '127.0.0.1:9',
    '10.1.2.3',
    '[::1]:10341',
    '[::ffff:127.0.0.1]',
  ],
  ...['exporter:10341', 'host.docker.internal:10341', 'HPC.example.org:443'],
])('Host %j is answered', (host) => {
  expect(isAllowedHost(host, ['hpc.Example.org'])).toBe(true);
});

test.each([
  ...['evil.example', 'evil.example.:10341', 'localhost.evil.example', '127.0.0.1.evil.example', 'evil.notlocalhost'],
  ...['x.hpc.example.org', 'localhost:1@evil.example'],
])('Host %j is refused, unless any name is allowed', (host) => {
  expect([isAllowedHost(host, ['hpc.example.org']), isAllowedHost(host, ['*'])]).toEqual([false, true]);
});

test("this host's name is answered, but not as part of another", () => {
  expect([isAllowedHost(hostname(), []), isAllowedHost(`${hostname()}.evil.example`, [])]).toEqual([true, false]);
});
