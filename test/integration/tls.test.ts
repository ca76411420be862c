import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { hashSync } from 'bcryptjs';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { issue } from '../support/certificates.js';
import { runProgram, startExporter } from '../support/exporter.js';
import { startPrometheus } from '../support/prometheus.js';
import { eventually, put, scratch } from '../support/scratch.js';

async function secured(tls, more = {}) {
  const directory = scratch();
  const ca = issue(directory, 'ca');
  issue(directory, 'server', { ca: 'ca' });
  const content = stringify({
    tls_server_config: { cert_file: 'server.crt', key_file: 'server.key', ...tls },
    ...more,
  });
  const file = put(join(directory, 'web.yml'), content);
  const exporter = await startExporter(['--demo', `--web.config.file=${file}`]);
  const ask = ({ cert_file, key_file, path = '/-/healthy', ...options } = {}) =>
    new Promise((resolve) => {
      const identity = cert_file && { cert: readFileSync(cert_file), key: readFileSync(key_file) };
      get(
        exporter.url + path,
        { agent: false, ca: readFileSync(ca.cert_file), ...identity, ...options },
        (response) => {
          const { socket, statusCode: status, headers } = response.resume();
          resolve({
            status,
            headers,
            serial: socket.getPeerCertificate().serialNumber,
            cipher: socket.getCipher().standardName,
          });
        },
      ).on('error', () => resolve({ status: 'cut off' }));
    });
  return { directory, ca, file, exporter, ask };
}

test('Prometheus scrapes with a client certificate and a password, and nobody gets in with less', async () => {
  const { directory, ca, file, exporter, ask } = await secured(
    {
      client_auth_type: 'RequireAndVerifyClientCert',
      client_ca_file: 'ca.crt',
      client_allowed_sans: ['scraper', '::1'],
    },
    {
      basic_auth_users: { prometheus: hashSync('secret', 4) },
      http_server_config: { headers: { 'X-Frame-Options': 'deny' } },
    },
  );
  const client = issue(directory, 'client', { ca: 'ca', names: 'DNS:other,DNS:scraper' });
  const scrape = {
    scheme: 'https',
    tls_config: { ca_file: ca.cert_file, ...client },
    basic_auth: { username: 'prometheus', password: 'secret' },
  };
  await (await startPrometheus(exporter, onTestFinished, { scrape })).shows('count(slurm_job_elapsed_seconds)', [24]);

  const auth = 'prometheus:secret';
  const byAddress = issue(directory, 'by-address', { ca: 'ca', names: 'IP:::1' });
  expect(await ask({ ...byAddress, auth })).toMatchObject({ status: 200, headers: { 'x-frame-options': 'deny' } });
  for (const path of ['/', '/metrics', '/-/healthy', '/api/v1/jobs', '/nothing']) {
    expect((await ask({ ...client, path, auth: 'prometheus:wrong' })).status).toBe(401);
  }
  const strangers = [
    {},
    issue(directory, 'self', { names: 'DNS:scraper' }),
    issue(directory, 'unlisted', { ca: 'ca', names: 'DNS:scraper2' }),
  ];
  for (const stranger of strangers) expect((await ask({ ...stranger, auth })).status).toBe('cut off');
  const jobs = [
    'jobs',
    `--url=${exporter.url.replace('//', '//prometheus:secret@')}`,
    `--client.ca-file=${join(directory, 'ca.crt')}`,
  ];
  expect((await runProgram(jobs)).stderr).toMatch(/client certificate \(--client.cert-file\)/);
  const certificate = [`--client.cert-file=${client.cert_file}`, `--client.key-file=${client.key_file}`];
  await eventually(async () => expect((await runProgram([...jobs, ...certificate])).stdout).toMatch(/^JOB /));
  const { stdout } = await runProgram(['check', '--demo', `--web.config.file=${file}`]);
  expect(stdout).toMatch(/^ok +web +protected by TLS, client certificates, basic auth$/m);
});

test('a renewed certificate is picked up, and a broken or emptied file changes nothing', async () => {
  const { directory, file, exporter, ask } = await secured({}, { basic_auth_users: { a: hashSync('b', 4) } });
  const logs = (cause) => eventually(() => expect(exporter.log().at(-1).cause).toMatch(cause));
  const { serial } = await ask();
  put(join(directory, 'server.key'), readFileSync(join(directory, 'ca.key')));
  await logs(/key does not belong to the certificate/);
  expect(await ask()).toMatchObject({ status: 401, serial });
  issue(directory, 'server', { ca: 'ca' });
  await eventually(async () => expect((await ask()).serial).not.toBe(serial));
  put(file, readFileSync(file, 'utf8').split('basic_auth_users')[0]);
  await logs(/removing the last user needs a restart/);
  expect([(await ask()).status, (await ask({ auth: 'a:b' })).status]).toEqual([401, 200]);
});

test.each([
  ['RequestClientCert', [200, 200, 200]],
  ['RequireAnyClientCert', ['cut off', 200, 200]],
  ['VerifyClientCertIfGiven', [200, 'cut off', 200]],
])('%s, with no certificate, a self-signed one and a good one', async (client_auth_type, expected) => {
  const { directory, ask } = await secured({ client_auth_type, client_ca_file: 'ca.crt' });
  const answers = await Promise.all([{}, issue(directory, 'self'), issue(directory, 'good', { ca: 'ca' })].map(ask));
  expect(answers.map(({ status }) => status)).toEqual(expected);
});

test('without a named CA, no certificate of a private one gets in', async () => {
  const { directory, ask } = await secured({ client_auth_type: 'RequireAndVerifyClientCert' });
  const answers = await Promise.all([{}, issue(directory, 'self'), issue(directory, 'own', { ca: 'ca' })].map(ask));
  expect(answers.map(({ status }) => status)).toEqual(Array(3).fill('cut off'));
});

test('versions, ciphers and curves hold, and a handshake that never ends does not delay the stop', async () => {
  const cipher = 'TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256';
  const { exporter, ask } = await secured({
    max_version: 'TLS12',
    cipher_suites: [cipher],
    curve_preferences: ['CurveP256'],
  });
  expect(await ask()).toMatchObject({ status: 200, cipher });
  for (const options of [{ minVersion: 'TLSv1.3' }, { ecdhCurve: 'X25519' }])
    expect((await ask(options)).status).toBe('cut off');
  await once(
    connect(new URL(exporter.url).port, '127.0.0.1').on('error', () => {}),
    'connect',
  );
  expect((await exporter.stop()).exitCode).toBe(0);
});
