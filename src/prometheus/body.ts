import { memoized } from '../util/collections.js';
import { joinChecksums } from './crc.js';
import { inflate, type Section } from './section.js';

/** A response that is ready to send. */
export interface Body {
  /** Undefined where that would take too much memory. The few clients that do not take gzip then get it inflated on the way. */
  readonly plain: (() => Promise<Buffer[]>) | undefined;
  readonly plainBytes: number;
  readonly gzipped: readonly Buffer[];
  /** The same for all bodies that share their bulk. */
  readonly bulk: object;
}

const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3]);
/** An empty deflate block that is marked as the last. */
const LAST_BLOCK = Buffer.from([3, 0]);
/** About one metric of 40,000 jobs. */
const LARGEST_PLAIN_BYTES = 4 * 2 ** 20;

/** Prometheus takes gzip, so the plain text is made only once a client has asked for it, and then kept with its section. */
const plainOf = memoized(inflate);

/**
 * Nothing is compressed again, so the few series that change every second cost nothing for the many that do not.
 * The result is one gzip member; not every client reads past the first.
 */
export function bodyOf(bulk: readonly Section[], ...rest: Section[]): Body {
  const sections = [...bulk, ...rest];
  const plainBytes = sections.reduce((sum, { bytes }) => sum + bytes, 0);
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(sections.reduce((joined, { crc, bytes }) => joinChecksums(joined, crc, bytes), 0));
  trailer.writeUInt32LE(plainBytes % 2 ** 32, 4);
  return {
    plain: sections.every(({ bytes }) => bytes <= LARGEST_PLAIN_BYTES)
      ? () => Promise.all(sections.map(plainOf))
      : undefined,
    plainBytes,
    gzipped: [GZIP_HEADER, ...sections.map(({ deflated }) => deflated), LAST_BLOCK, trailer],
    bulk,
  };
}
