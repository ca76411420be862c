import type { Obstacle } from '../model/obstacle.js';
import type { RunForecast } from '../model/past-runs.js';
import type { Activity } from './activity.js';
import type { Evidence } from './evidence.js';
import type { Expectation } from './expectation.js';
import type { Outlook } from './outlook.js';
import type { Trail } from './trail.js';

/** The evidence on one job, and what follows from it. The rules judge this. */
export interface Situation extends Evidence {
  readonly outlook: Outlook | undefined;
  readonly activity: Activity | undefined;
  /** Seconds until its memory's steady growth reaches the request, if that comes before its end. */
  readonly exhaustion: number | undefined;
  /** What other runs say. They are not asked while the job's own progress covers it. */
  readonly past: RunForecast | undefined;
  readonly trail: Trail | undefined;
  readonly obstacle: Obstacle | undefined;
  readonly expectation: Expectation | undefined;
}
