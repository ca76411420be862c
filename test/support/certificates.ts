import { join } from 'node:path';
import { execaSync } from 'execa';

/** Writes NAME.crt and NAME.key. Without `ca`, it is a CA itself. */
export function issue(directory, name, { ca = undefined, names = 'IP:127.0.0.1' } = {}) {
  const signing = ca ? ['-CA', `${ca}.crt`, '-CAkey', `${ca}.key`, '-addext', 'basicConstraints=CA:false'] : [];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=${names}`];
  execaSync('openssl', ['req', '-x509', '-days', '2', ...key, ...subject, ...signing, '-out', `${name}.crt`], {
    cwd: directory,
  });
  return { cert_file: join(directory, `${name}.crt`), key_file: join(directory, `${name}.key`) };
}
