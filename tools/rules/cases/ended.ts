import type { RiskKind } from '../../../src/model/verdict.js';
import { type Cases, fires, ofJob, quiet } from './case.js';
import {
  collector,
  death,
  finished,
  found,
  HOUR,
  info,
  job,
  relabelled,
  retimed,
  running,
  type Series,
  switchAt,
} from './series.js';

const CURRENT = collector('jobs', 1);
const WARNED = [...running(), ...found('time', 'history')];
const ENDED = ofJob('info', 'has ended, so the alerts from its time in the queue are out of date.');
const during = (from: number, to: number, series: readonly Series[]): Series[] =>
  retimed(series, (minute) => (minute >= from && minute < to ? minute : undefined));

/** Three tasks die, five minutes apart. The first has left the metrics before the array leaves the queue at minute 10. */
function array(risk: RiskKind, advice: readonly string[], severity?: string): Series[] {
  const tasks = advice.flatMap((each, index) => {
    const figures = { needed_seconds: index === 1 ? HOUR : HOUR / 2 };
    const task = [...finished({}, figures), death(risk, each, severity)];
    return during(5 * index, 5 * index + 8, relabelled(task, { job_id: `7_${index}` }));
  });
  return [CURRENT, info(switchAt(10, 1), { job_id: '7_2' }), ...tasks];
}

export const ENDED_CASES: Cases = {
  SlurmJobEnded: [
    fires('fires as soon as a job with an alert is gone', [CURRENT, ...during(0, 10, WARNED)], 10, ENDED),
    fires(
      'fires while the job is completing',
      [CURRENT, ...during(0, 10, WARNED), job('state', switchAt(10, undefined, 1), { state: 'completing' })],
      10,
      ENDED,
    ),
    quiet('when scrapes fail', during(0, 10, [CURRENT, ...WARNED])),
    quiet('for a job without an alert', [CURRENT, ...during(0, 10, running())]),
  ],
  SlurmJobArrayTimedOut: [
    fires(
      'counts every task once the last has ended, with the advice of the one that needed most',
      array('time', ['--time=00:40:00', '--time=01:15:00', '--time=00:40:00']),
      13,
      ofJob('warning', 'has ended, and 3 of its tasks ran out of time. Advice: --time=01:15:00'),
    ),
    fires(
      'advises no longer limit for tasks that hung',
      array('time', ['', '', '']),
      13,
      ofJob(
        'warning',
        'has ended, and 3 of its tasks ran out of time. They had stalled, so more time would not have helped.',
      ),
    ),
    quiet('for resumable tasks', array('time', ['', '', ''], 'info')),
    quiet('for a job outside an array', [CURRENT, ...finished({ state: 'timeout' }, {}), death('time', '--time=10')]),
  ],
  SlurmJobArrayOutOfMemory: [
    fires(
      'counts every task once the last has ended',
      array('memory', ['--mem=6G', '--mem=6G', '--mem=6G']),
      13,
      ofJob('warning', 'has ended, and 3 of its tasks ran out of memory. Advice: --mem=6G'),
    ),
    quiet('for tasks that timed out', array('time', ['', '', ''])),
  ],
};
