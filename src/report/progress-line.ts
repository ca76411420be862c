import type { WriteStream } from 'node:tty';
import { plural } from '../util/format.js';
import type { ReadingProgress } from './range.js';

/** Silent unless the stream is a terminal that can erase a line. */
export function progressLine(stream: WriteStream): ReadingProgress {
  const replace = (text: string): void => {
    // A line that wraps could not be erased.
    const room = (stream.columns || 80) - 1;
    if (stream.isTTY && process.env.TERM !== 'dumb') stream.write(`\r\x1b[K${text.slice(0, room)}`);
  };
  return {
    show: (share, jobs) => replace(`Reading sacct: ${Math.floor(share * 100)}%, ${plural(jobs, 'job')}`),
    hide: () => replace(''),
  };
}
