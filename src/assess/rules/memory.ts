import type { Site } from '../../model/site.js';
import { memoryPressure, type Usage } from '../../model/usage.js';
import { NEAR_LIMIT } from '../../model/verdict.js';
import { memoryFlag } from '../../slurm/sbatch-values.js';
import { formatBytes, formatDuration } from '../../util/format.js';
import { timeLeft } from '../outlook.js';
import type { Finding, RuleContext, Situation } from './rule.js';

const HOLD = 120;
/** An older sample keeps a risk up, but raises none. */
const FRESH_SECONDS = 300;
/** What to ask for next time, as a multiple of what the job uses. It may still be growing. */
const MARGIN = 1.5;
/** The same for what a trend reaches by the job's end, up to a multiple of the request. Past that it is a leak to mend. */
const [GROWTH_MARGIN, MOST_GROWTH] = [1.1, 4];

/** Whether a reading at the request means that Slurm kills the job. */
function isDeadly(site: Site | undefined, { source }: Usage): boolean {
  if (!site || site.killsOnReading) return true;
  return site.memoryEnforced !== 'false' && (source === 'agents' || site.inflatedBy === undefined);
}

export function memoryRule({ job, usage }: Situation, { site, last, now }: RuleContext): Finding | undefined {
  const pressure = memoryPressure(job, usage);
  if (job.phase !== 'running' || !usage || !job.memory || pressure < NEAR_LIMIT) return undefined;
  if (now - usage.sampledAt > FRESH_SECONDS && !last?.risks.some(({ kind }) => kind === 'memory')) return undefined;
  const nodes = job.nodes || 1;
  return {
    kind: 'memory',
    severity: isDeadly(site, usage) ? 'warning' : 'info',
    cause: 'full',
    message: `memory nearly full: ${Math.floor(100 * pressure)}%${nodes > 1 ? ' on one node' : ''}`,
    advice: memoryFlag((MARGIN * pressure * job.memory) / nodes),
    longestHold: HOLD,
  };
}

/** A steady trend reaches the request before the job's end. */
export function memoryGrowthRule(
  { job, usage, outlook, exhaustion }: Situation,
  { site }: RuleContext,
): Finding | undefined {
  if (exhaustion === undefined || !usage?.memoryGrowth || !job.memory) return undefined;
  const pressure = memoryPressure(job, usage);
  const atEnd = pressure + usage.memoryGrowth.sharePerSecond * timeLeft(job, outlook);
  const perHour = formatBytes(3600 * usage.memoryGrowth.sharePerSecond * job.memory);
  return {
    kind: 'memory',
    severity: isDeadly(site, usage) ? 'warning' : 'info',
    cause: 'growing',
    message: `memory is at ${Math.floor(100 * pressure)}% and grows by ${perHour} an hour: full in ${formatDuration(exhaustion)}`,
    advice: memoryFlag(
      (Math.min(Math.max(GROWTH_MARGIN * atEnd, MARGIN), MOST_GROWTH) * job.memory) / (job.nodes || 1),
    ),
    longestHold: Math.min(HOLD, exhaustion / 10),
  };
}
