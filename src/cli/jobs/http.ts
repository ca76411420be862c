import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { unescape as percentDecode } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import type { Config } from '../../config/settings.js';
import { readUserFile } from '../../config/yaml-file.js';
import { UserError } from '../../util/errors.js';

export type Get = (url: URL, signal: AbortSignal) => Promise<{ status: number; text: string }>;

/** Not `fetch`, which can present no certificate. `root` may hold a login. */
export function getterFor(root: URL, config: Config): Get {
  const [cert, key, ca] = (['cert', 'key', 'ca'] as const).map((part) => {
    const file = config[`client.${part}-file`];
    return file === undefined ? undefined : readUserFile(file);
  });
  if (Boolean(cert) !== Boolean(key)) throw new UserError('--client.cert-file and --client.key-file need each other');
  const auth = root.username ? percentDecode(`${root.username}:${root.password}`) : undefined;
  return async (url, signal) => {
    const options = { cert, key, ca, auth, signal, agent: false, headers: { 'accept-encoding': 'gzip' } };
    const request = (url.protocol === 'https:' ? https : http).get(url, options);
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const body = await buffer(response);
    return {
      status: response.statusCode ?? 0,
      text: String(response.headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body),
    };
  };
}
