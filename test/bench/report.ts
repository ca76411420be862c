// Time and peak memory of `report` in each format, for N and 10 N jobs: npm run bench:report [-- N]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { FORMATS } from '../../src/report/formats.js';
import { builtFile } from '../../src/util/version.js';

const SMALL = Number(process.argv[2] ?? 10_000);
const LIMIT_MIB = 500;
const REPORT = [fileURLToPath(builtFile('main.js')), 'report', '--demo', '--demo.jobs=200'];
const PRINT_PEAK = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

async function countJobs(seconds: number): Promise<number> {
  const { stdout } = await execa(process.execPath, [...REPORT, `--since=${seconds}s`, '--format=json']);
  return stdout.split('\n').length - 2;
}

async function measure(seconds: number, format: string, output: string): Promise<{ took: number; mib: number }> {
  const flags = [`--since=${seconds}s`, `--format=${format}`, `--output=${output}`];
  const { stdout, durationMs } = await execa(process.execPath, ['--import', PRINT_PEAK, ...REPORT, ...flags]);
  return { took: durationMs / 1000, mib: Math.round(Number(stdout) / 1024) };
}

const short = Math.ceil((SMALL * 86_400) / (await countJobs(86_400)));
const long = 10 * short;
const [few, many] = [await countJobs(short), await countJobs(long)];
console.log(`| format | ${few} jobs | ${many} jobs | time ratio |\n| --- | --- | --- | --- |`);

const directory = await mkdtemp(join(tmpdir(), 'bench-report-'));
try {
  for (const format of Object.keys(FORMATS)) {
    const output = join(directory, format);
    const [small, large] = [await measure(short, format, output), await measure(long, format, output)];
    const cells = [small, large].map(({ took, mib }) => `${took.toFixed(1)} s, ${mib} MiB`);
    console.log(`| ${format} | ${cells.join(' | ')} | ${(large.took / small.took).toFixed(1)} |`);
    if (large.mib >= LIMIT_MIB) process.exitCode = 1;
  }
} finally {
  await rm(directory, { recursive: true });
}
