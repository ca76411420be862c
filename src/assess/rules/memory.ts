import type { Site } from '../../model/site.js';
import { memoryPressure, type Usage } from '../../model/usage.js';
import { NEAR_LIMIT } from '../../model/verdict.js';
import { memoryFlag } from '../../slurm/sbatch-values.js';
import { formatBytes, formatDuration, formatMoment } from '../../util/format.js';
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

export function memoryRule(situation: Situation, { site, last, now }: RuleContext): Finding | undefined {
  const { job, usage } = situation;
  const pressure = memoryPressure(job, usage);
  if (job.phase !== 'running' || !usage || !job.memory || pressure < NEAR_LIMIT) return undefined;
  if (now - usage.sampledAt > FRESH_SECONDS && !last?.risks.some(({ kind }) => kind === 'memory')) return undefined;
  const nodes = job.nodes || 1;
  return {
    kind: 'memory',
    severity: isDeadly(site, usage) ? 'warning' : 'info',
    cause: 'full',
    message: `memory nearly full: ${Math.floor(100 * pressure)}%${nodes > 1 ? ' on one node' : ''}`,
    advice: memoryFlag(projectedMemory(situation) ?? (MARGIN * pressure * job.memory) / nodes),
    longestHold: HOLD,
  };
}

/** What to ask for on a node, for a job whose memory grows towards its request. */
export function projectedMemory({ job, usage, outlook, exhaustion }: Situation): number | undefined {
  if (exhaustion === undefined || !usage?.memoryGrowth || !job.memory) return undefined;
  const atEnd = memoryPressure(job, usage) + usage.memoryGrowth.sharePerSecond * timeLeft(job, outlook);
  return (Math.min(Math.max(GROWTH_MARGIN * atEnd, MARGIN), MOST_GROWTH) * job.memory) / (job.nodes || 1);
}

/** A steady trend reaches the request before the job's end. */
export function memoryGrowthRule(situation: Situation, { site, polled }: RuleContext): Finding | undefined {
  const { job, usage, exhaustion = 0 } = situation;
  const bytes = projectedMemory(situation);
  if (bytes === undefined || !usage?.memoryGrowth) return undefined;
  const perHour = formatBytes(3600 * usage.memoryGrowth.sharePerSecond * (job.memory ?? 0));
  const full = `full in ${formatDuration(exhaustion)}, on ${formatMoment(polled + exhaustion)}`;
  return {
    kind: 'memory',
    severity: isDeadly(site, usage) ? 'warning' : 'info',
    cause: 'growing',
    message: `memory is at ${Math.floor(100 * memoryPressure(job, usage))}% and grows by ${perHour} an hour: ${full}`,
    advice: memoryFlag(bytes),
    longestHold: Math.min(HOLD, exhaustion / 10),
  };
}
