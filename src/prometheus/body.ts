import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { constants, crc32, createDeflateRaw } from 'node:zlib';

/** A response that is ready to send, in both encodings. */
export interface Body {
  readonly plain: readonly Buffer[];
  readonly gzipped: readonly Buffer[];
}

/** Text that was compressed on its own, so that it can stand in many bodies. */
export interface Section {
  readonly plain: readonly Buffer[];
  readonly deflated: Buffer;
}

/** The beginning of a body, open for more. */
export interface Part extends Body {
  readonly crc: number;
  readonly bytes: number;
}

const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3]);
/** An empty deflate block that is marked as the last. */
const LAST_BLOCK = Buffer.from([3, 0]);
const CHUNKS_PER_SLICE = 8;

export const EMPTY_PART: Part = { plain: [], gzipped: [GZIP_HEADER], crc: 0, bytes: 0 };

export async function compress(plain: readonly Buffer[]): Promise<Section> {
  const deflate = createDeflateRaw({ level: 3, chunkSize: 2 ** 16, finishFlush: constants.Z_SYNC_FLUSH });
  return { plain, deflated: Buffer.concat(await Readable.from(plain).pipe(deflate).toArray()) };
}

/**
 * Nothing is compressed again, so the few series that change every second cost nothing for the many that do not.
 * The result is one gzip member; not every client reads past the first.
 */
export async function append(part: Part, ...sections: Section[]): Promise<Part> {
  const chunks = sections.flatMap(({ plain }) => plain);
  let { crc, bytes } = part;
  for (const [index, chunk] of chunks.entries()) {
    crc = crc32(chunk, crc);
    bytes += chunk.length;
    if (index % CHUNKS_PER_SLICE === CHUNKS_PER_SLICE - 1) await setImmediate();
  }
  return {
    plain: [...part.plain, ...chunks],
    gzipped: [...part.gzipped, ...sections.map(({ deflated }) => deflated)],
    crc,
    bytes,
  };
}

/** Ends the part with `text`. */
export async function finish(part: Part, text: readonly Buffer[]): Promise<Body> {
  const { plain, gzipped, crc, bytes } = await append(part, await compress(text));
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc, 0);
  trailer.writeUInt32LE(bytes % 2 ** 32, 4);
  return { plain, gzipped: [...gzipped, LAST_BLOCK, trailer] };
}
