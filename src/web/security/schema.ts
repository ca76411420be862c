import { z } from 'zod';
import { advice } from '../../config/load.js';
import { toggle } from '../../config/values.js';
import { UserError } from '../../util/errors.js';

// The format of Prometheus's exporter-toolkit. No message quotes a value, because it may be a key or a password.

function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return 'must hold "key: value" lines';
      const [key = ''] = issue.keys;
      const hint = advice(key, Object.keys(shape), `remove it; these are supported: ${Object.keys(shape).join(', ')}`);
      return `has the unsupported key ${key}; ${hint}`;
    },
  });
}

/** One of Go's names, as what Node calls it. */
function named<const T extends string>(names: Readonly<Record<string, T>>): z.ZodType<T> {
  const error = `must be one of ${Object.keys(names).join(', ')}`;
  return z.enum(Object.keys(names), { error }).transform((name) => names[name] as T);
}

function list<T>(item: z.ZodType<T>): z.ZodType<T[] | null | undefined> {
  return z.array(item, 'must be a list').nullish();
}

const CIPHERS: Record<string, string> = Object.fromEntries([
  ...['ECDSA', 'RSA'].flatMap((signature) =>
    Object.entries({
      AES_128_GCM_SHA256: 'AES128-GCM-SHA256',
      AES_256_GCM_SHA384: 'AES256-GCM-SHA384',
      CHACHA20_POLY1305_SHA256: 'CHACHA20-POLY1305',
      AES_128_CBC_SHA: 'AES128-SHA',
      AES_256_CBC_SHA: 'AES256-SHA',
    }).map(([go, openssl]) => [`TLS_ECDHE_${signature}_WITH_${go}`, `ECDHE-${signature}-${openssl}`]),
  ),
  ...['TLS_AES_128_GCM_SHA256', 'TLS_AES_256_GCM_SHA384', 'TLS_CHACHA20_POLY1305_SHA256'].map((name) => [name, name]),
]);

const text = z.string('must be text').nullish();
const flag = z
  .unknown()
  .refine((value) => toggle.safeParse(value).success, 'must be true or false')
  .pipe(toggle)
  .nullish();
const version = named({ TLS12: 'TLSv1.2', TLS13: 'TLSv1.3' }).nullish();
const header = z
  .string('must be text')
  .regex(/^[ -~]*$/, 'must be one line of ASCII')
  .nullish();

const TLS = section({
  cert: text,
  cert_file: text,
  key: text,
  key_file: text,
  client_ca: text,
  client_ca_file: text,
  client_auth_type: z.preprocess(
    (name) => name || undefined,
    named({
      NoClientCert: 'none',
      RequestClientCert: 'request',
      RequireAnyClientCert: 'any',
      RequireClientCert: 'any',
      VerifyClientCertIfGiven: 'verify-if-given',
      RequireAndVerifyClientCert: 'verify',
    }).optional(),
  ),
  client_allowed_sans: list(z.string('must be text')),
  min_version: version,
  max_version: version,
  cipher_suites: list(named(CIPHERS)),
  prefer_server_cipher_suites: flag,
  curve_preferences: list(named({ CurveP256: 'P-256', CurveP384: 'P-384', CurveP521: 'P-521', X25519: 'X25519' })),
});

const NOT_A_HASH = 'must be a bcrypt hash; make one with: htpasswd -nBC 10 ""';
const WEB_CONFIG = section({
  // Left empty, it is more likely a slip of the indentation than a wish for plain HTTP.
  tls_server_config: TLS.optional(),
  http_server_config: section({
    http2: flag,
    headers: section({
      'Content-Security-Policy': header,
      'X-Frame-Options': z
        .string()
        .regex(/^(deny|sameorigin|)$/i, 'must be deny or sameorigin')
        .nullish(),
      'X-Content-Type-Options': z
        .string()
        .regex(/^(nosniff|)$/, 'must be nosniff')
        .nullish(),
      'X-XSS-Protection': header,
      'Strict-Transport-Security': header,
    }).nullish(),
  }).nullish(),
  basic_auth_users: z
    .record(
      z.string(),
      z.string(NOT_A_HASH).regex(/^\$2[aby]\$(0[4-9]|[12]\d|3[01])\$[./A-Za-z0-9]{53}$/, NOT_A_HASH),
      'must hold "user: hash" lines',
    )
    .optional(),
});

export type TlsSection = z.infer<typeof TLS>;
export type ClientAuth = NonNullable<TlsSection['client_auth_type']>;

export function parseWebConfig(content: unknown, file: string): z.infer<typeof WEB_CONFIG> {
  const result = WEB_CONFIG.safeParse(content);
  if (result.success) return result.data;
  const { issues } = result.error;
  const { path = [], message } = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0] ?? {};
  throw new UserError(`${path.length > 0 ? `${path.join('.')} in ${file}` : file} ${message}`);
}
