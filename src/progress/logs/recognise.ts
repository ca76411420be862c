import { PROGRAM_FORMATS } from '../formats/programs/index.js';
import { HEAD_BYTES, linesOf } from './lines.js';

/** One test for all the programs, since nearly every line fails it. */
const ANY_PROGRAM = new RegExp(PROGRAM_FORMATS.map(({ recognises }) => recognises.source).join('|'));

/** The index of the first program that one of the lines gives away. */
export function programIn(lines: readonly string[]): number | undefined {
  const line = lines.find((each) => ANY_PROGRAM.test(each));
  return line === undefined ? undefined : PROGRAM_FORMATS.findIndex(({ recognises }) => recognises.test(line));
}

/** Whether some program gives its own log such a name. */
export function isOwnFileName(name: string): boolean {
  return PROGRAM_FORMATS.some(({ ownFiles }) => ownFiles?.test(name));
}

/** Whether a file begins like the log of a program that names its logs so. */
export function recognisesHead(name: string, head: Buffer): boolean {
  const candidates = PROGRAM_FORMATS.filter(({ ownFiles }) => ownFiles?.test(name));
  const lines = candidates.length > 0 ? linesOf(head.subarray(0, HEAD_BYTES)) : [];
  return candidates.some(({ recognises }) => lines.some((line) => recognises.test(line)));
}
