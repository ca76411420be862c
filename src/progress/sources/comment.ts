import { parseFraction } from '../fraction.js';
import type { Source } from './source.js';

const NUMBER = String.raw`[+-]?[.,]?\d+(?:[.,_']\d+)*(?:e[+-]?\d+)?`;
const KEY = /(?<![\w.-])progress ?= ?["']?/i;
const VALUE = new RegExp(String.raw`^${NUMBER}(?: ?%|(?: ?/ ?| of )${NUMBER})?(?![\w/%]|[.,]\d)`, 'i');

const TOTAL =
  /(?<![\w.-])total ?= ?["']?(\d{1,3}(?:[,_]\d{3}){1,4}|\d{1,15}(?:\.\d{1,9})?(?:e\+?\d\d?)?)(?![\w%]|[.,]\d)/i;

/** `total=50` in the comment completes a log that has a position but no total. */
export function totalIn(comment: string): number | undefined {
  return Number(TOTAL.exec(comment)?.[1]?.replace(/[,_]/g, '')) || undefined;
}

export function mentionsProgress(comment: string): boolean {
  return comment !== '' && (KEY.test(comment) || TOTAL.test(comment));
}

/** `progress=0.42` anywhere in the job's comment. It needs no shared file system. */
export const commentSource: Source = {
  name: 'comment',
  *find({ job }) {
    const key = KEY.exec(job.comment);
    if (!key) return yield { outcome: 'missing' };
    const start = key.index + key[0].length;
    const value = VALUE.exec(job.comment.slice(start, start + 100))?.[0];
    const result = value === undefined ? ({ problem: 'unreadable' } as const) : parseFraction(value);
    yield 'problem' in result ? { outcome: result.problem } : { outcome: 'ok', reading: { fraction: result.fraction } };
  },
};
