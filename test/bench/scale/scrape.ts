import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { download, startOnSimulatedCluster } from './daemon.js';
import { atMost, type Figure, inTurns, short } from './figures.js';

const BARE_SERVER = `
const body = require('node:fs').readFileSync(0);
const server = require('node:http').createServer((_, response) => response.end(body));
server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

export async function* scrape(): AsyncGenerator<Figure> {
  const daemon = await startOnSimulatedCluster(10_000, []);
  const longestStall = daemon.watchStalls();
  for (let round = 0; round < 3; round++) await daemon.ran('progress');
  yield atMost('Longest event-loop stall at 10,000 jobs', await longestStall(), 50, ' ms');
  for (const [name, encoding] of Object.entries({ plain: 'identity', gzipped: 'gzip' })) {
    const body = Buffer.concat(await download(daemon.url, encoding));
    const bare = spawn(process.execPath, ['-e', BARE_SERVER]);
    bare.stdin.end(body);
    const bareUrl = `http://127.0.0.1:${Number(await once(bare.stdout, 'data'))}`;
    const [ours = 0, least = 0] = await inTurns(
      301,
      () => download(daemon.url, encoding),
      () => download(bareUrl, encoding),
    );
    bare.kill();
    const detail = `${short(ours)} ms against ${short(least)} ms, ${short(body.length / 2 ** 20)} MiB`;
    yield atMost(`Time of a ${name} scrape at 10,000 jobs, against a bare Node server`, ours / least, 1.2, '×', detail);
  }
  await daemon.stop();
}
