import { getHeapStatistics } from 'node:v8';
import { type CommandName, SlurmError } from './error.js';

const MAX_ROWS = 1_000_000;
/** About what a parsed row takes beside its text. */
const BYTES_PER_RECORD = 600;
/** One command's share of the heap. Several run at once, and the last listing is held while the next is read. */
const HEAP_SHARE = 1 / 5;

/** Gives a function to call with each row's length. It fails the command before its rows can exhaust the heap. */
export function rowAllowance(command: CommandName, maxRows: number = MAX_ROWS): (length: number) => void {
  let bytesLeft = HEAP_SHARE * getHeapStatistics().heap_size_limit;
  let rows = 0;
  return (length) => {
    bytesLeft -= length + BYTES_PER_RECORD;
    if (++rows > maxRows) throw new SlurmError('too_large', `${command} printed over ${maxRows} rows`);
    if (bytesLeft >= 0) return;
    throw new SlurmError(
      'too_large',
      `${command} printed more than fits in memory; if ${rows} rows are real, raise Node's --max-old-space-size`,
    );
  };
}
