import { PROGRAM_FORMATS } from '../formats/programs/index.js';
import { linesOf, withoutPrefix } from './lines.js';

/** One test for all the programs, since nearly every line fails it. */
const ANY_PROGRAM = new RegExp(PROGRAM_FORMATS.map(({ recognises }) => recognises.source).join('|'));
const ANY_OWN_FILE = new RegExp(PROGRAM_FORMATS.flatMap(({ ownFiles }) => ownFiles?.source ?? []).join('|'));

/** The index of the first program that one of the lines gives away. */
export function programIn(lines: readonly string[]): number | undefined {
  const line = lines.find((each) => ANY_PROGRAM.test(each));
  return line === undefined ? undefined : PROGRAM_FORMATS.findIndex(({ recognises }) => recognises.test(line));
}

/** Whether some program gives its own log such a name. */
export function isOwnFileName(name: string): boolean {
  return ANY_OWN_FILE.test(name);
}

/** Whether a file begins like the log of a program that names its logs so. */
export function recognisesHead(name: string, head: Buffer): boolean {
  return PROGRAM_FORMATS[programIn(linesOf(head).map(withoutPrefix)) ?? -1]?.ownFiles?.test(name) ?? false;
}
