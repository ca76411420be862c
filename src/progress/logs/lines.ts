import { stripVTControlCharacters } from 'node:util';

/** MMDetection states its total after some 2,400 lines of settings. */
export const HEAD_BYTES = 256 * 1024;
const SRUN_LABEL = /^ {0,5}\d{1,6}: /;

/** Where the last line begins, if it is unfinished, and else the end. */
export function afterLastBreak(content: Buffer): number {
  return Math.max(content.lastIndexOf(0x0a), content.lastIndexOf(0x0d)) + 1;
}

/** The whole lines, without terminators, colour codes and the prefix of `srun --label`. */
export function linesOf(content: Buffer): string[] {
  return content
    .toString('utf8', 0, afterLastBreak(content))
    .split(/[\r\n]+/)
    .map((line) => (line.includes('\u001b') ? stripVTControlCharacters(line) : line).replace(SRUN_LABEL, ''))
    .filter((line) => line !== '');
}
