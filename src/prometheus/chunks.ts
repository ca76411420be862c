const [FIRST_CHUNK, LARGEST_CHUNK] = [2 ** 9, 2 ** 17];

/** Gathers text in buffers, so that writing a hundred thousand lines leaves no garbage. */
export class Chunks {
  readonly #full: Buffer[] = [];
  #buffer: Buffer = Buffer.allocUnsafeSlow(FIRST_CHUNK);
  #length = 0;

  addBytes(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#buffer.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  /** For short text, which a loop copies sooner than a call into Node would. */
  addAscii(text: string): void {
    this.#reserve(text.length);
    const buffer = this.#buffer;
    const start = this.#length;
    for (let index = 0; index < text.length; index++) buffer[start + index] = text.charCodeAt(index);
    this.#length += text.length;
  }

  add(text: string): void {
    this.#reserve(3 * text.length);
    this.#length += this.#buffer.write(text, this.#length);
  }

  end(): Buffer[] {
    return [...this.#full, this.#buffer.subarray(0, this.#length)].filter(({ length }) => length > 0);
  }

  #reserve(bytes: number): void {
    if (this.#length + bytes <= this.#buffer.length) return;
    this.#full.push(this.#buffer.subarray(0, this.#length));
    this.#buffer = Buffer.allocUnsafeSlow(Math.max(Math.min(2 * this.#buffer.length, LARGEST_CHUNK), bytes));
    this.#length = 0;
  }
}
