import { bytesToText } from '../util/text.js';
import { rowAllowance } from './allowance.js';
import type { OutputParser } from './command.js';
import { type CommandName, SlurmError } from './error.js';
import { RowSplitter } from './rows.js';

/** For a command with one record to a line. Gives the groups of each line that matches, and passes over the others. */
export function matchingLines(command: CommandName, pattern: RegExp): OutputParser<string[][]> {
  const records: string[][] = [];
  const allow = rowAllowance(command);
  const onLine = (line: string): void => {
    allow(line.length);
    const match = pattern.exec(line);
    if (match) records.push(match.slice(1).map((group = '') => bytesToText(group)));
  };
  const splitter = new RowSplitter('\n', onLine, () => {});
  return {
    write: (chunk) => splitter.write(chunk),
    end: () => {
      if (splitter.leftover() === '') return records;
      throw new SlurmError('failed', `${command}'s output stops in the middle of a line`);
    },
  };
}
