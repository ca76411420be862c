import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { constants, crc32, createDeflateRaw } from 'node:zlib';

/** A response that is ready to send, in both encodings. */
export interface Body {
  readonly plain: readonly Buffer[];
  readonly gzipped: readonly Buffer[];
}

/** The beginning of a body: compressed, but open for more. */
export interface Part extends Body {
  readonly crc: number;
  readonly bytes: number;
}

const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3]);
/** An empty deflate block that is marked as the last. */
const LAST_BLOCK = Buffer.from([3, 0]);
const CHUNKS_PER_SLICE = 64;

const CHUNK_CHARACTERS = 2 ** 16;

/** Gathers text into buffers, so that no string grows large. */
export class Chunks {
  readonly #buffers: Buffer[] = [];
  #text = '';

  add(text: string): void {
    this.#text += text;
    if (this.#text.length >= CHUNK_CHARACTERS) this.end();
  }

  end(): Buffer[] {
    if (this.#text) this.#buffers.push(Buffer.from(this.#text));
    this.#text = '';
    return this.#buffers;
  }
}

export const EMPTY_PART: Part = { plain: [], gzipped: [GZIP_HEADER], crc: 0, bytes: 0 };

/**
 * Adds text to a part without compressing the part again, so that the few series that change every second
 * cost nothing for the many that do not. The result is one gzip member; not every client reads past the first.
 */
export async function append(part: Part, chunks: readonly Buffer[]): Promise<Part> {
  let { crc, bytes } = part;
  for (const [index, chunk] of chunks.entries()) {
    crc = crc32(chunk, crc);
    bytes += chunk.length;
    if (index % CHUNKS_PER_SLICE === CHUNKS_PER_SLICE - 1) await setImmediate();
  }
  const deflate = createDeflateRaw({ level: 3, chunkSize: 2 ** 16, finishFlush: constants.Z_SYNC_FLUSH });
  const deflated: Buffer[] = await Readable.from(chunks).pipe(deflate).toArray();
  return { plain: [...part.plain, ...chunks], gzipped: [...part.gzipped, Buffer.concat(deflated)], crc, bytes };
}

export function finish({ plain, gzipped, crc, bytes }: Part): Body {
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc, 0);
  trailer.writeUInt32LE(bytes % 2 ** 32, 4);
  return { plain, gzipped: [...gzipped, LAST_BLOCK, trailer] };
}
