import { parseFraction } from '../fraction.js';
import type { Source } from './source.js';

const NUMBER = String.raw`[+-]?[.,]?\d+(?:[.,_']\d+)*(?:e[+-]?\d+)?`;
const KEY = /(?<![\w.-])progress ?= ?["']?/i;
const VALUE = new RegExp(String.raw`^${NUMBER}(?: ?%|(?: ?/ ?| of )${NUMBER})?(?![\w/%]|[.,]\d)`, 'i');

export function mentionsProgress(comment: string): boolean {
  return KEY.test(comment);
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
