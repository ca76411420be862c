import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isResumable } from '../../src/model/progress.js';
import { parseProgressFile } from '../../src/progress/fraction.js';
import { commentSource } from '../../src/progress/sources/comment.js';

const parse = (text, isTail) => parseProgressFile(Buffer.from(text), isTail);

const FORMS_OF_42 = [
  ...[
    '0.42',
    '.42',
    '4.2e-1',
    '4.2E-01',
    '0,42',
    '0,420',
    '42%',
    '42 %',
    '42,0\u00a0%',
    '42/100',
    '42 / 100',
    '42 of 100',
  ],
  ...['"0.42"', '420/1,000', '4,200/10,000', '4.200/10.000', '4 200 of 10 000', '4_200/10_000', '4.2/10', '４２％'],
  '{"completed_fraction": 0.42}',
  '{"done": 42, "total": 100, "loss": NaN}',
  '{"done": "42", "total": "100"}',
  '{\n  "done": 42,\n  "more": {\n    "total": 1\n  },\n  "total": 100\n}',
];

const WAYS_TO_SAVE = {
  'as it is': (text) => Buffer.from(text),
  'with a line end': (text) => Buffer.from(`${text}\n`),
  'with CRLF, a byte-order mark and stray space': (text) =>
    Buffer.from(`\ufeff  ${text} \t\n\n`.replaceAll('\n', '\r\n')),
  'as UTF-16': (text) => Buffer.from(`\ufeff${text}\r\n`, 'utf16le'),
  'as big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}\n`, 'utf16le').swap16(),
};

test.each(Object.entries(WAYS_TO_SAVE))('every form of 0.42, saved %s', (_, save) => {
  for (const form of FORMS_OF_42) expect(parseProgressFile(save(form)).fraction, form).toBeCloseTo(0.42, 12);
});

test.each([
  ['0', 0],
  ['-0.0', 0],
  ['1', 1],
  ['101/100', 1],
  ['0.1\n0.2\n0.3\n', 0.3],
  ['0.1\r0.2\r', 0.2],
  ['1/8\n2/8\n3/', 0.25],
  ['1/8\n2/8\n3/8', 0.375],
  ['0.1\n0.2\n0.', 0.2],
  ['10%\r20%', 0.2],
  ['{"done":1,"total":4}\n{"done":2,"total":4}\n{"done":3,"to', 0.5],
  ['{\n"done":1,"total":4\n}\n{\n"done":3,"total":4\n}\n', 0.75],
])('%j is %d', (text, fraction) => expect(parse(text)).toEqual({ fraction }));

test.each([
  ...['', ' \n', '\0\0\0', '0.', '42/', '42 of', '4.2e-', '{"done": 4', '{\n  "done": 4,\n'].map((text) => [
    text,
    'incomplete',
  ]),
  ...['42', '42\n', '42.5\n', '1,234/5000\n', '{"completed_fraction": 42}'].map((text) => [text, 'ambiguous']),
  ...['-0.1\n', '3/0\n', '0/0\n', '150%\n', '200/100\n', '{"done": 1, "total": 0}'].map((text) => [
    text,
    'out_of_range',
  ]),
  ...['NaN\n', 'None\n', 'inf\n', '0x1\n', '0.1 0.2\n', "{'done': 1}\n", '{"done": null}', '0.5\nError\n'].map(
    (text) => [text, 'unreadable'],
  ),
])('%j is %s', (text, problem) => expect(parse(text)).toEqual({ problem }));

test('a job can call itself resumable', () => {
  expect(parse('{"done": 1, "total": 2, "resumable": true}')).toEqual({ fraction: 0.5, resumable: true });
});

test("a tail's first line may be the end of another value", () => {
  expect(parse('1/8\n', true)).toEqual({ problem: 'unreadable' });
  expect(parse('1/8\n2/8\n', true)).toEqual({ fraction: 0.25 });
});

describe('properties', () => {
  test('any bytes give a fraction from 0 to 1, or a reason', () => {
    const nearly = fc.stringMatching(/^[\d.,%/e+\- of\n{}":]{0,16}$/).map((text) => Buffer.from(text));
    fc.assert(
      fc.property(fc.oneof(nearly, fc.uint8Array().map(Buffer.from)), (bytes) => {
        const { fraction, problem } = parseProgressFile(bytes);
        return problem !== undefined || (fraction >= 0 && fraction <= 1);
      }),
      { numRuns: 3000 },
    );
  });

  test('whatever a program prints for a fraction reads back', () => {
    fc.assert(
      fc.property(fc.double({ min: 0, max: 1, noNaN: true }), (value) => parse(`${value}\n`).fraction === value),
    );
  });

  test('an appended file, cut anywhere after its first line, gives a value that was written', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(1000), { minLength: 2 }), fc.nat(), (counts, position) => {
        const text = counts.map((count) => `${count}/1000\n`).join('');
        const first = text.indexOf('\n') + 1;
        const { fraction } = parse(text.slice(0, first + (position % (text.length - first))));
        expect(counts.map((count) => count / 1000)).toContain(fraction);
      }),
    );
  });
});

describe('comments', () => {
  const find = (comment) => [...commentSource.find({ job: { comment } })][0];

  test.each([
    'progress=0.42',
    'run 7, progress=42%, resumable',
    'a=1,progress=42/100,b=2',
    'Progress = 0,42; lr=3',
    'at progress=0.42.',
    'progress="42 %"',
  ])('%s', (comment) => expect(find(comment).reading.fraction).toBeCloseTo(0.42, 12));

  test.each([
    ['no_progress=0.5', 'missing'],
    ['work in progress', 'missing'],
    ['progress=42', 'ambiguous'],
    ['progress=1/', 'unreadable'],
    ['progress=1.5h', 'unreadable'],
    ['progress=1st', 'unreadable'],
  ])('%s is %s', (comment, outcome) => expect(find(comment).outcome).toBe(outcome));

  test.each([
    ['progress=0.1 resumable', true],
    ['resumable=true', true],
    ['non-resumable', false],
    ['not resumable', false],
    ['resumable=false', false],
  ])('%s: resumable is %s', (comment, expected) => expect(isResumable({ comment })).toBe(expected));
});
