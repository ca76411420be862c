import type { Cases } from './case.js';
import { CLUSTER_CASES } from './cluster.js';
import { ENDED_CASES } from './ended.js';
import { EXPORTER_CASES } from './exporter.js';
import { MEMORY_CASES } from './memory.js';
import { STUCK_CASES } from './stuck.js';
import { TIME_CASES } from './time.js';

export const CASES: Cases = {
  ...TIME_CASES,
  ...STUCK_CASES,
  ...MEMORY_CASES,
  ...ENDED_CASES,
  ...CLUSTER_CASES,
  ...EXPORTER_CASES,
};
