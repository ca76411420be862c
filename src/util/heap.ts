import { setFlagsFromString } from 'node:v8';

/**
 * On a host with much memory, V8 lets garbage grow to several times the live heap, and collects it in long pauses.
 * Call this before the program's modules are loaded, which alone would make the young generation grow.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=30');
  setFlagsFromString('--semi-space-growth-factor=1');
  // On a busy host, a pause would wait for helper threads to get a processor.
  setFlagsFromString('--no-parallel-scavenge');
}
