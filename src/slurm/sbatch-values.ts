const MIB = 2 ** 20;

function roundUp(value: number, step: number): number {
  return Math.max(Math.ceil(value / step), 1) * step;
}

function stepFor(minutes: number): number {
  return minutes <= 10 ? 1 : minutes <= 60 ? 5 : minutes <= 360 ? 15 : 60;
}

/** Rounded down to a figure that a person would write. Undefined under a minute. */
export function timeValueWithin(seconds: number): string | undefined {
  const step = 60 * stepFor(seconds / 60);
  return seconds < 60 ? undefined : timeValue(step * Math.floor(seconds / step));
}

/** Rounded up likewise. */
export function timeValue(seconds: number): string {
  const minutes = roundUp(seconds / 60, stepFor(seconds / 60));
  const days = Math.floor(minutes / 1440);
  const clock = [Math.floor(minutes / 60) % 24, minutes % 60, 0].map((part) => String(part).padStart(2, '0'));
  return `${days > 0 ? `${days}-` : ''}${clock.join(':')}`;
}

export function timeFlag(seconds: number): string {
  return `--time=${timeValue(seconds)}`;
}

/** Rounded up, and never 0, which asks for a whole node. sbatch takes no decimals. */
export function mebibytesFor(bytes: number): number {
  const exact = bytes / MIB;
  return roundUp(exact, exact <= 1024 ? 32 : exact <= 4096 ? 256 : 1024);
}

export function memoryFlag(bytes: number): string {
  const mib = mebibytesFor(bytes);
  return `--mem=${mib % 1024 === 0 ? `${mib / 1024}G` : `${mib}M`}`;
}

/** What to ask for, as a multiple of what a job is thought to need; and of a request that only proved too small. */
export const [MARGIN, MARGIN_AFTER_KILL] = [1.2, 1.5];
