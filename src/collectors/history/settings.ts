import type { WithDefault } from '../../config/setting.js';
import { parseDuration, parsed } from '../../config/values.js';

const LONGEST = 366 * 86_400;

const lookback: WithDefault<number> = {
  schema: parsed('a duration with a unit, from 0s to 366d, such as 12h or 14d', (text) => {
    const seconds = parseDuration(text);
    return seconds !== undefined && seconds <= LONGEST ? Math.ceil(seconds) : undefined;
  }),
  placeholder: 'duration',
  default: '14d',
  demoDefault: '14h',
  help: 'Finished jobs to learn from at the start; 0s switches it off',
};

export const HISTORY_SETTINGS = { 'history.lookback': lookback } as const;
