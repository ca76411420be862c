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
