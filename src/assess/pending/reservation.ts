import type { Reservation } from '../../model/cluster.js';
import type { Job } from '../../model/job.js';
import type { Obstacle } from '../../model/obstacle.js';
import { timeValueWithin } from '../../slurm/sbatch-values.js';
import { formatDuration, formatMoment } from '../../util/format.js';
import { update } from '../advice.js';

/** The share of the time until the reservation that is left for the job to be changed and to start. */
const SLACK = 0.05;

/** A maintenance that the job's time limit runs into. `now` is Unix time. */
export function reservationObstacle(job: Job, reservations: readonly Reservation[], now: number): Obstacle | undefined {
  const { timeLimit = Infinity } = job;
  const inTheWay = ({ flags, nodeList, startTime, endTime }: Reservation): boolean =>
    flags.includes('maint') && nodeList !== '' && endTime > now && startTime < now + timeLimit;
  const [next] = reservations.filter(inTheWay).sort((a, b) => a.startTime - b.startTime);
  if (!next) return undefined;
  const maintenance = `the maintenance ${next.name}, from ${formatMoment(next.startTime)} to ${formatMoment(next.endTime)}`;
  if (next.startTime <= now) return { message: `waits for ${maintenance}` };
  const message = `${timeLimit < Infinity ? `its limit of ${formatDuration(timeLimit)}` : 'without a limit, it'} runs into ${maintenance}`;
  const fitting = timeValueWithin((1 - SLACK) * (next.startTime - now) - 60);
  if (fitting === undefined) return { message };
  return {
    message: `${message}; with --time=${fitting} it could start before`,
    advice: update(job, `TimeLimit=${fitting}`),
  };
}
