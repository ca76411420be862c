import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { slurmDuration } from '../../src/demo/slurm-text.js';
import { expandFilePattern } from '../../src/slurm/file-pattern.js';
import { RowError } from '../../src/slurm/rows.js';
import { siteParser } from '../../src/slurm/site.js';
import { allocatedGpus, parseTres, requestedGpus } from '../../src/slurm/tres.js';
import { countArrayTasks, parseInteger, parseSize, parseSlurmDuration } from '../../src/slurm/values.js';
import { job } from '../support/squeue-rows.js';

describe('durations', () => {
  test.each([
    ['0:00', 0],
    ['4:59', 299],
    ['1:02:03', 3723],
    ['2-17:56:34', 237_394],
    ['00:24.041', 24.041],
    ['UNLIMITED', undefined],
    ['NOT_SET', undefined],
    ['INVALID', undefined],
    ['Partition_Limit', undefined],
  ])('%s', (text, seconds) => expect(parseSlurmDuration(text)).toBe(seconds));

  test('any duration survives being printed', () => {
    fc.assert(
      fc.property(
        fc.nat(400 * 86_400),
        fc.boolean(),
        (seconds, hours) => parseSlurmDuration(slurmDuration(seconds, hours)) === seconds,
      ),
    );
  });
});

test.each([
  ['0', 0],
  ['3026944', 3_026_944],
  ['100M', 100 * 2 ** 20],
  ['62.50G', 62.5 * 2 ** 30],
  ['1.50T', 1.5 * 2 ** 40],
  ['', undefined],
])('size %s', (text, bytes) => expect(parseSize(text)).toBe(bytes));

test('any text gives a finite number, nothing, or a RowError', () => {
  const text = fc.oneof(fc.string(), fc.stringMatching(/^[\d:.\-KMG]{0,12}$/));
  fc.assert(
    fc.property(text, fc.constantFrom(parseInteger, parseSize, parseSlurmDuration), (input, parse) => {
      try {
        const value = parse(input);
        return value === undefined || (Number.isFinite(value) && value >= 0);
      } catch (error) {
        return error instanceof RowError;
      }
    }),
  );
});

describe('array expressions', () => {
  test.each([
    ['4', 1, true],
    ['1,3,7-9', 5, true],
    ['7-100:3%2', 32, true],
    ['1,3,7-9,1...', 5, false],
  ])('%s', (expression, count, exact) => expect(countArrayTasks(expression)).toMatchObject({ count, exact }));

  test('the count is that of the tasks listed one by one', () => {
    const range = fc.tuple(fc.nat(500), fc.nat(200), fc.integer({ min: 1, max: 9 }));
    fc.assert(
      fc.property(fc.array(range, { minLength: 1 }), (ranges) => {
        let tasks = 0;
        for (const [from, span, step] of ranges) for (let task = from; task <= from + span; task += step) tasks++;
        const expression = ranges.map(([from, span, step]) => `${from}-${from + span}:${step}`).join(',');
        expect(countArrayTasks(`${expression}%5`).count).toBe(tasks);
      }),
    );
  });
});

test.each([
  ['gres/gpu=2,gres/gpu:a100=2', 2],
  ['gres/gpu:nvidia_h200_nvl_4g.71gb=1,gres/gpu:a100=2', 3],
  ['cpu=1,gres/gpumem=4G,gres/gpuutil=100', undefined],
])('allocated GPUs in %s', (text, gpus) => expect(allocatedGpus(parseTres(text))).toBe(gpus));

test.each([
  ['gres:gpu:a100:2', 2],
  ['gres/gpu:2', 2],
  ['gres/gpu=4', 4],
  ['gres:gpu:2080ti', 1],
  ['gpu', 1],
  ['gres/gpumem:4,gres/nvme:100', 0],
  ['N/A', 0],
])('requested GPUs in %s', (text, gpus) => expect(requestedGpus(text)).toBe(gpus));

describe('file name patterns', () => {
  const task = job(15, { ArrayJobID: 14, ArrayTaskID: 23, WorkDir: '/w', Name: 'a%jb', RestartCnt: 2 });
  test.each([
    ['slurm-%j.out', '/w/slurm-15.out'],
    ['/logs/%A_%a.%b', '/logs/14_23.3'],
    ['%J-%s-%N-%n-%3t-%u-%r', '/w/15-batch-node1-0-000-user1-2'],
    ['%5j-%20j-%5x', '/w/00015-0000000015-a%jb'],
    ['100%%j-%q', '/w/100%j-%q'],
    ['e\\\\-\\%j.out', '/w/e\\-%j.out'],
  ])('%s', (pattern, path) => expect(expandFilePattern(pattern, task)).toBe(path));

  test('%a outside an array is what Slurm puts there', () => {
    expect(expandFilePattern('/%A.%a', job(7))).toBe('/7.4294967294');
  });
});

test.each([
  ['JobAcctGatherType = jobacct_gather/linux\nTaskPlugin = task/none', 'rss', 'false'],
  ['JobAcctGatherType = jobacct_gather/linux\nJobAcctGatherParams = UsePss,OverMemoryKill', 'pss', 'true'],
  ['JobAcctGatherType = jobacct_gather/cgroup\nTaskPlugin = task/cgroup\nConstrainRAMSpace = yes', 'cgroup', 'true'],
  ['JobAcctGatherType = jobacct_gather/cgroup\nTaskPlugin = task/cgroup\nConstrainRAMSpace = no', 'cgroup', 'false'],
  ['JobAcctGatherType = (null)\nTaskPlugin = affinity,cgroup', 'none', 'unknown'],
])('site configuration %#', (text, memoryAccounting, memoryEnforced) => {
  const parser = siteParser();
  parser.write(Buffer.from(`SLURM_VERSION = 23.11.4\nSlurmUser = slurm(450)\n${text}\n`));
  expect(parser.end('')).toMatchObject({ version: '23.11.4', slurmUid: 450, memoryAccounting, memoryEnforced });
});

test.each([
  ['GresTypes = (null)\nAccountingStorageTRES = cpu,mem', { hasGpus: false, tracksGpus: false, killsOnReading: false }],
  ['GresTypes = mps,gpu\nAccountingStorageTRES = cpu,gres/gpu,gres/gpumem', { hasGpus: true, tracksGpus: true }],
  ['GresTypes = gpu\nAccountingStorageTRES = cpu,gres/gpu:a100,gres/gpumem', { hasGpus: true, tracksGpus: false }],
  ['JobAcctGatherParams = UsePss,OverMemoryKill', { killsOnReading: true }],
  ['JobAcctGatherParams = NoOverMemoryKill', { killsOnReading: false }],
])('the site with %j', (text, facts) => {
  const parser = siteParser();
  parser.write(Buffer.from(`SLURM_VERSION = 23.11.4\n${text}\n`));
  expect(parser.end('')).toMatchObject(facts);
});

test.each([
  ['22.05.8', '', 'cgroup', undefined],
  ['23.02.7', 'CgroupPlugin = cgroup/v2', 'cgroup', undefined],
  ['24.11.5', 'CgroupPlugin = cgroup/v1', 'cgroup', undefined],
  ['23.11.0', 'CgroupPlugin = autodetect', 'cgroup', 'page_cache'],
  ['25.11.0', 'JobAcctGatherParams = no_file_cache', 'cgroup', 'page_cache'],
  ['25.11.10', 'JobAcctGatherParams = no_file_cache', 'cgroup_no_file_cache', undefined],
])('cgroup readings on %s with "%s"', (version, text, memoryAccounting, inflatedBy) => {
  const parser = siteParser();
  parser.write(Buffer.from(`SLURM_VERSION = ${version}\nJobAcctGatherType = jobacct_gather/cgroup\n${text}\n`));
  expect(parser.end('')).toMatchObject({ memoryAccounting, inflatedBy });
});
