/** One line's word on how far something is. */
export interface Sighting {
  /** The same for every line of one bar or counter. */
  readonly identity: string;
  /** Where several are under way, the lowest is the job's progress. */
  readonly rank: number;
  readonly done: number;
  readonly total: number;
  /** How long the bar says that it has run. */
  readonly seconds?: number;
}

export const RANK = { configured: 0, program: 1, counter: 2, tqdm: 3 } as const;

const SCALED = String.raw`(\d{1,15}(?:\.\d{1,20})?)([kMGTP]?)`;
const TQDM = new RegExp(String.raw`\d%(?:\|[^|]{0,600}\|)? {1,9}${SCALED}/${SCALED} \[([\d:]{5,12})<`);
/** Bars within one epoch, and bars of what a job does before, after or beside its work. */
const SIDE_BAR =
  /epoch\W{0,3}\d|\bep\W{0,2}\d|load(?:ing)?\b|fetch|resolv|extracting data|^\W*(?:map|filter)\b|generating \S+ split|tokeniz|cach(?:e|ing)|saving|writing model|capturing|warm.?up|sanity|valid|\bval\b|\beval|\btest|\.(?:bin|safetensors|pth?|ckpt|json|gz|zip|tar|parquet|gguf)\b/i;
const SIDE_COUNTER = /epoch|\bep\b|eval|valid|\bval\b|\btest|warm.?up/i;

function scaled(digits = '', unit = ''): number {
  return Number(digits) * 1000 ** (unit ? 'kMGTP'.indexOf(unit) + 1 : 0);
}

/** The counts are used, since 996/1000 shows as 100%. */
function tqdm(line: string): Sighting | undefined {
  const match = TQDM.exec(line);
  if (!match) return undefined;
  const label = line.slice(0, match.index).replace(/\d{0,2}$/, '');
  if (SIDE_BAR.test(label)) return undefined;
  const total = scaled(match[3], match[4]);
  return {
    // A label often carries the current loss or file, so only its first word identifies the bar.
    identity: `tqdm ${/[A-Za-z]+/.exec(label)?.[0] ?? ''} ${total}`,
    rank: RANK.tqdm,
    done: scaled(match[1], match[2]),
    total,
    seconds: (match[5] ?? '').split(':').reduce((sum, part) => sum * 60 + Number(part), 0),
  };
}

/** The pattern's first two groups are done and total. It must see what follows the total, which could be cut. */
function counter(name: string, rank: number, pattern: RegExp): (line: string) => Sighting | undefined {
  return (line) => {
    const match = pattern.exec(line);
    if (!match || SIDE_COUNTER.test(line.slice(0, match.index))) return undefined;
    const [done = 0, total = 0] = match.slice(1, 3).map((digits) => Number(digits.replaceAll(',', '')));
    return { identity: `${name} ${total}`, rank, done, total };
  };
}

const COUNT = String.raw`(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})`;

const FORMATS = [
  counter('megatron', RANK.program, /\biteration {1,12}(\d{1,15})\/ {0,12}(\d{1,15}) \|/),
  counter('snakemake', RANK.program, /(?<![\d.])(\d{1,15}) of (\d{1,15}) steps \([\d.]{1,6}%\) done/),
  counter(
    'steps',
    RANK.counter,
    new RegExp(
      String.raw`\b(?:global[_ ])?(?:step|iter|iteration)[:= ] {0,12}\[? {0,12}${COUNT} ?/ {0,12}${COUNT}(?=[^\d/,.]|[,.]\D)`,
      'i',
    ),
  ),
];

/** `line` keeps its terminator, if it has one yet, and has no escape codes. */
export function sightingIn(line: string): Sighting | undefined {
  if (line.includes('%') && line.includes('<')) return tqdm(line);
  for (const format of FORMATS) {
    const sighting = format(line);
    if (sighting) return sighting;
  }
  return undefined;
}

/** Keras says `Epoch 3/10` as the epoch starts, and then draws a bar for it that does not name the epoch. */
export interface KerasPosition {
  readonly epoch: number;
  readonly epochs: number;
  readonly step: number;
  readonly steps?: number;
}

export function followKeras(position: KerasPosition | undefined, line: string): KerasPosition | undefined {
  const header = /^\s{0,9}Epoch (\d{1,9})\/(\d{1,9}) {0,9}[\r\n]/.exec(line);
  if (header && Number(header[1]) > 0) return { epoch: Number(header[1]), epochs: Number(header[2]), step: 0 };
  const bar = position && /^ {0,12}(\d{1,12})\/(\d{1,12}) (?:━|\[[=>.]|- \d)/.exec(line);
  if (!position || !bar) return position;
  const [step, steps] = [Number(bar[1]), Number(bar[2])];
  // Another total is a bar that a callback draws.
  if (steps !== (position.steps ?? steps) || step > steps || steps === 0) return position;
  // It started over without a header, which went by between two reads.
  const epoch = step < position.step ? Math.min(position.epoch + 1, position.epochs) : position.epoch;
  return { epoch, epochs: position.epochs, step, steps };
}

export function kerasSighting({ epoch, epochs, step, steps = 1 }: KerasPosition): Sighting {
  return { identity: `keras ${epochs}`, rank: RANK.program, done: epoch - 1 + step / steps, total: epochs };
}
