import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Below this, collecting the young generation takes a third of the time with 10,000 jobs. Above it, little is gained. */
const YOUNG_BYTES = 4 * 2 ** 20;
/** Each collection takes longer beside a larger old generation, so there must be fewer of them. */
const YOUNG_PER_OLD = 1 / 40;

function isYoungGenerationSmall(): boolean {
  const spaces = getHeapSpaceStatistics();
  const bytesOf = (name: string): number => {
    const space = spaces.find(({ space_name }) => space_name === name);
    return space ? space.space_used_size + space.space_available_size : Number.NaN;
  };
  return bytesOf('new_space') < 0.75 * Math.max(YOUNG_BYTES, YOUNG_PER_OLD * bytesOf('old_space'));
}

/**
 * On a host with much memory, V8 lets garbage grow to several times the live heap, and collects it in long pauses.
 * Call this before the program's modules are loaded, which alone would make the young generation grow.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=30');
  setFlagsFromString('--semi-space-growth-factor=1');
  // On a busy host, a pause would wait for helper threads to get a processor.
  setFlagsFromString('--no-parallel-scavenge');
  // Marking in other threads takes more processor time in all, and leaves more garbage behind.
  setFlagsFromString('--no-concurrent-marking');
}

/** A running process cannot set the young generation's largest size, only whether it grows. V8 shrinks it when idle. */
export function letYoungGenerationGrow(): void {
  let mayGrow = false;
  new PerformanceObserver(() => {
    if (mayGrow === isYoungGenerationSmall()) return;
    mayGrow = !mayGrow;
    setFlagsFromString(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);
  }).observe({ type: 'gc' });
}
