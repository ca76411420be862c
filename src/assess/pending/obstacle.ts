import type { Job } from '../../model/job.js';
import type { Obstacle } from '../../model/obstacle.js';
import type { Snapshot } from '../../model/snapshot.js';
import { limitObstacle } from './limit.js';
import { reservationObstacle } from './reservation.js';

/** Undefined where Slurm's reason says all that is known. */
export function obstacleOf(job: Job, { limits, reservations, nodes, jobs }: Snapshot): Obstacle | undefined {
  if (job.phase !== 'pending') return undefined;
  if (job.awaitsMaintenance) return reservationObstacle(job, reservations ?? [], jobs?.timestamp ?? 0);
  return limits && limitObstacle(job, limits, nodes?.partitions ?? []);
}
