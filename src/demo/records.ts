import { setImmediate } from 'node:timers/promises';
import type { RecordStore } from '../model/experiment.js';
import { type Demo, storyOfId } from './cluster.js';

const PROJECT_OF_ACCOUNT: Record<string, string> = { vision: 'segmentation', language: 'translation', speech: 'asr' };

/** Experiment records for the jobs of some accounts, shaped as xplogger writes them. */
export function simulatedRecords(demo: Demo): RecordStore {
  return {
    name: 'simulated',
    async *find(ids) {
      // As a query would.
      await setImmediate();
      for (const id of ids) {
        const collection = typeof id === 'number' && PROJECT_OF_ACCOUNT[storyOfId(demo, id)?.account ?? ''];
        if (!collection) continue;
        const setup = { slurm: { id }, git: { issue_id: 1 + (id % 40) }, script_id: 1 + (id % 7) };
        yield { _id: id.toString(16).padStart(24, '0'), logbook: { mongo_config: { collection } }, setup };
      }
    },
    close: () => {},
  };
}
