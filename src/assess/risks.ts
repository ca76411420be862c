export { NEAR_LIMIT } from '../model/verdict.js';
export type Risk = 'time' | 'memory' | 'stalled';
export const STALL_GAPS = 4;
export const STALL_SECONDS = 900;
