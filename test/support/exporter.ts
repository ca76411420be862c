import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { eventually } from './scratch.js';

export const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));

export function fast(interval = '300ms') {
  const names = ['jobs', 'progress', 'usage', 'accounting'];
  // History follows the accounting collector's pace, and an hour of it takes one call.
  return [...names.map((name) => `--collector.${name}.interval=${interval}`), '--history.lookback=1h'];
}

export function runProgram(args, { main = MAIN, launcher: [file, ...first] = [process.execPath], ...options } = {}) {
  return execa(file, [...first, main, ...args], { reject: false, ...options });
}

export function parseSamples(text) {
  const unescaped = (value) => value.replace(/\\(.)/g, (_, character) => (character === 'n' ? '\n' : character));
  return [...text.matchAll(/^(\w+)(?:\{([^\n]*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    name,
    labels: Object.fromEntries(
      [...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map(([, key, each]) => [key, unescaped(each)]),
    ),
    value: Number(value),
  }));
}

function scrapeOf(text) {
  // Only the lines that are asked for, because a scrape can be megabytes long.
  const samplesOf = (name) => parseSamples(text.match(new RegExp(`^${name}[{ ][^\\n]*`, 'gm'))?.join('\n') ?? '');
  const all = (name, labels = {}) =>
    samplesOf(name).filter((each) =>
      Object.entries(labels).every(([key, value]) => each.labels[key] === String(value)),
    );
  return { text, all, value: (name, labels) => all(name, labels)[0]?.value };
}

/** Starts the built daemon on a free port. `cleanUp` registers its end. */
export async function startExporter(args, { cleanUp = onTestFinished, ...options } = {}) {
  const child = runProgram(['--web.listen-address=127.0.0.1:0', ...args], options);
  const stop = () => {
    child.kill('SIGTERM');
    return child;
  };
  cleanUp(async () => void (await stop()));
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  await eventually(() => expect(stderr).toMatch(/"url".*\n/));
  const log = () =>
    stderr
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const metricsUrl = log().find((line) => line.url).url;
  const scrape = async () => scrapeOf(await (await fetch(metricsUrl)).text());
  /** Scrapes until the assertions hold, and gives that scrape. */
  const until = (assertions, seconds) =>
    eventually(async () => {
      const result = await scrape();
      assertions(result);
      return result;
    }, seconds);
  return { pid: child.pid, url: new URL(metricsUrl).origin, log, scrape, until, stop, child };
}

function processes() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const [state, parent] = readFileSync(`/proc/${pid}/stat`, 'utf8')
          .replace(/^.*\) /s, '')
          .split(' ');
        const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
        return state === 'Z' ? [] : [{ pid: Number(pid), parent: Number(parent), command }];
      } catch {
        return [];
      }
    });
}

export function childrenOf(pid) {
  return processes().filter(({ parent }) => parent === pid);
}

export function processesWith(text) {
  return processes().filter(({ command }) => command.includes(text));
}

/** The most memory that the process has ever held. */
export function peakMiB(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}

export function readersOf(pid) {
  return childrenOf(pid).filter(({ command }) => command.includes('reader/start.cjs'));
}

export function stillAlive(some) {
  return processes().filter(({ pid }) => some.some((each) => each.pid === pid));
}
