const TIME_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** The two largest units: `3h 10m`, `2d`, `45s`. */
export function formatDuration(seconds: number): string {
  let rest = Math.round(Math.abs(seconds));
  const parts: string[] = [];
  const first = TIME_UNITS.findIndex(([, size]) => rest >= size);
  if (first < 0) return '0s';
  for (const [unit, size] of TIME_UNITS.slice(first, first + 2)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)}${unit}`);
    rest %= size;
  }
  return (seconds < 0 ? '-' : '') + parts.join(' ');
}

const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'] as const;

/** `512 MiB`, `1.5 GiB`. */
export function formatBytes(bytes: number): string {
  let [value, power] = [bytes, 0];
  for (; value >= 1023.5 && power < SIZE_UNITS.length - 1; power++) value /= 1024;
  return `${Number(value.toFixed(value < 100 ? 1 : 0))} ${SIZE_UNITS[power]}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

const END_OF_9998 = 253_370_764_799;
const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** A Unix time in this host's zone: `2026-12-25 21:30 UTC+01:00`. */
export function formatMoment(timestamp: number): string {
  // A date that is too far off to be written must not throw.
  const ms = 1000 * Math.min(timestamp, END_OF_9998);
  const offset = -new Date(ms).getTimezoneOffset();
  const local = new Date(ms + 60_000 * offset).toISOString().slice(0, 16).replace('T', ' ');
  const shift = `${offset < 0 ? '-' : '+'}${twoDigits(Math.floor(Math.abs(offset) / 60))}:${twoDigits(Math.abs(offset) % 60)}`;
  return `${local} UTC${offset === 0 ? '' : shift}`;
}
