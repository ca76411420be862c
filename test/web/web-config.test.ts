import { join } from 'node:path';
import { hashSync } from 'bcryptjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Passwords } from '../../src/web/security/passwords.js';
import { loadPolicy, protectionsOf } from '../../src/web/security/policy.js';
import { issue } from '../support/certificates.js';
import { put, scratch } from '../support/scratch.js';

const HASH = hashSync('pa:ss wörd', 4);
const load = (content) => loadPolicy(put(join(scratch(), 'web.yml'), content));
const tls = (more) => `tls_server_config: {cert: x, key: y, ${more}}`;
const basic = (credentials) => `Basic ${Buffer.from(credentials).toString('base64')}`;

test.each([
  ['rate_limit: {burst: 1}', /web.yml has the unsupported key rate_limit; remove it/],
  ['basic_auth_user: {}', /unsupported key basic_auth_user; did you mean basic_auth_users\?/],
  ['tls_server_config:\ncert_file: a', /unsupported key cert_file/],
  ['tls_server_config:', /tls_server_config in .* must hold "key: value" lines/],
  ['basic_auth_users:', /must hold "user: hash" lines/],
  ['basic_auth_users: {a: hunter2}', /basic_auth_users.a in .* must be a bcrypt hash/],
  ['http_server_config: {headers: {Set-Cookie: a}}', /unsupported key Set-Cookie/],
  ['http_server_config: {http2: perhaps}', /http2 in .* must be true or false/],
  ['tls_server_config: {cert: hunter2}', /key_file is missing/],
  ['tls_server_config: {cert_file: gone.crt}', /cannot read .*gone.crt: there is no such file/],
  [tls('crl_file: a'), /unsupported key crl_file/],
  [tls('cert_file: a'), /both cert and cert_file are set/],
  [tls('min_version: TLS10'), /min_version in .* must be one of TLS12, TLS13/],
  [tls('cipher_suites: [TLS_RSA_WITH_RC4_128_SHA]'), /cipher_suites.0 in .* must be one of/],
  [tls('client_ca: z'), /a client CA alone checks nobody/],
  [tls('client_allowed_sans: [a]'), /anyone can claim/],
  [tls('client_auth_type: RequireAndVerifyClientCert, client_ca: z'), /client CA is not a certificate/],
  [tls(''), /certificate is not in PEM format/],
])('%j is refused', async (content, message) => {
  const error = await load(content).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('hunter2');
});

test.each([
  ['RequireClientCert', 'any'],
  ['""', 'none'],
  ['VerifyClientCertIfGiven', 'verify-if-given'],
  ['RequireAndVerifyClientCert', 'verify'],
])(
  'client_auth_type %s loads without a CA, is not called a protection, and ~ is the home',
  async (type, clientAuth) => {
    const home = scratch();
    issue(home, 'server');
    vi.stubEnv('HOME', home);
    onTestFinished(() => vi.unstubAllEnvs());
    const policy = await load(
      `tls_server_config: {cert_file: ~/server.crt, key_file: ~/server.key, client_auth_type: ${type}}`,
    );
    expect([policy.tls.clientAuth, protectionsOf(policy)]).toEqual([clientAuth, ['TLS']]);
  },
);

test('a byte-order mark and CRLF change nothing', async () => {
  expect((await load(`\ufeffbasic_auth_users:\r\n  007: ${HASH}\r\n`)).users).toEqual({ '007': HASH });
});

test("only a user's own password admits, also with htpasswd's prefix, and no longer once it is changed", async () => {
  const passwords = new Passwords();
  const users = { one: HASH.replace(/^\$2b/, '$2y'), two: hashSync('other', 4) };
  const attempts = ['one:pa:ss wörd', 'one:pa', 'two:pa:ss wörd', 'constructor:pa:ss wörd', 'one'].map(basic);
  expect(
    await Promise.all([...attempts, undefined, 'Bearer x'].map((header) => passwords.check(header, users))),
  ).toEqual(['admitted', ...Array(6).fill('refused')]);
  expect(await passwords.check(attempts[0], { one: users.two })).toBe('refused');
});

test('a flood of guesses is turned away, and a known password still gets in', async () => {
  const [passwords, users] = [new Passwords(), { one: HASH }];
  await passwords.check(basic('one:pa:ss wörd'), users);
  const guesses = Array.from({ length: 40 }, (_, index) => passwords.check(basic(`one:${index}`), users));
  expect(await Promise.race([passwords.check(basic('one:pa:ss wörd'), users), guesses[0]])).toBe('admitted');
  expect((await Promise.all(guesses)).filter((result) => result === 'busy')).toHaveLength(23);
});
