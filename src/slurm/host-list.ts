/** No cluster has more nodes. */
const MOST_HOSTS = 1_000_000;

function expandRanges(ranges: string): string[] {
  return ranges.split(',').flatMap((range) => {
    const [first = '', last = first] = range.split('-');
    const length = Math.min(Number(last) - Number(first) + 1, MOST_HOSTS);
    return Array.from({ length }, (_, index) => String(Number(first) + index).padStart(first.length, '0'));
  });
}

function expandName(name: string): string[] {
  const [, before, ranges = '', after = ''] = /^([^[]*)\[([\d,-]+)\](.*)$/.exec(name) ?? [];
  if (before === undefined) return [name];
  const ends = expandName(after);
  return expandRanges(ranges).flatMap((number) => ends.map((end) => before + number + end));
}

/** The names in `gpu[01-03,7],rack[1-2]n[1-4]`. */
export function expandHostList(list: string): string[] {
  return (list.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).flatMap(expandName);
}
