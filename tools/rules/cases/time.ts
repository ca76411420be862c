import { type Cases, type Expected, fires, ofJob, quiet } from './case.js';
import {
  collector,
  exporter,
  finished,
  HOUR,
  info,
  job,
  type Labels,
  MINUTE,
  relabelled,
  retimed,
  running,
  switchAt,
} from './series.js';

const ROUTINE = 'It is resumable, so this is routine.';
const RESUMABLE = [info(1, { resumable: 'true' })];

const SLOW = { age: 50 * MINUTE, limit: 2 * HOUR, remaining: 190 * MINUTE } as const;
const SLOW_ADVICE =
  'Ask an administrator to raise its limit, have it save a checkpoint, or resubmit it with a longer --time.';
const tooSlow = (left: string, labels?: Labels): Expected =>
  ofJob('warning', `needs about 3h 10m more, has ${left} left. ${SLOW_ADVICE}`, labels);
const hovering = (minute: number): number => 9 * HOUR - minute * MINUTE + (minute % 30 < 8 ? 300 : -300);

const LATE = { age: 9 * HOUR - 5 * MINUTE } as const;
const NEAR = ofJob(
  'warning',
  'has 59m left of its 10h. Unless it is about to finish, have it save a checkpoint or ask an administrator to raise its limit.',
);

export const TIME_CASES: Cases = {
  SlurmJobProjectedToExceedTimeLimit: [
    { ...fires('fires five minutes after the first ETA', running(SLOW), 5, tooSlow('1h 5m')), alone: true },
    fires(
      'is informational for a resumable job',
      running({ ...SLOW, infos: RESUMABLE }),
      5,
      ofJob('info', `needs about 3h 10m more, has 1h 5m left. ${ROUTINE}`),
    ),
    fires(
      'tells two clusters and two exporters apart',
      [
        ...running(SLOW),
        ...relabelled(running(SLOW), { instance: 'spare:10341' }),
        ...relabelled(running({ remaining: HOUR }), { cluster: 'b' }),
        ...relabelled([collector('jobs', 0)], { cluster: 'b' }),
      ],
      5,
      tooSlow('1h 5m'),
      tooSlow('1h 5m', { instance: 'spare:10341' }),
    ),
    {
      title: 'stays the same alert when the job is renamed and moved, with both info series live',
      series: running({
        ...SLOW,
        infos: [info(switchAt(12, 1)), info(switchAt(10, undefined, 1), { name: 'new', nodelist: 'node2' })],
      }),
      at: { 11: [tooSlow('59m')], 25: [tooSlow('45m')] },
      raised: 1,
    },
    {
      title: 'stays informational when the exporter forgets that the job is resumable',
      series: running({
        ...SLOW,
        infos: [info(switchAt(12, 1), { resumable: 'true' }), info(switchAt(10, undefined, 1))],
      }),
      at: { 25: [ofJob('info', `needs about 3h 10m more, has 45m left. ${ROUTINE}`)] },
      raised: 1,
    },
    {
      title: 'quotes a name that looks like a template or a second line',
      series: running({ ...SLOW, infos: [info(1, { name: '{{ 1 }}"\n<b>' })] }),
      at: {
        5: [
          {
            ...tooSlow('1h 5m', { name: '{{ 1 }}"\n<b>' }),
            description: tooSlow('1h 5m').description.replace('train', '{{ 1 }}\\"\\n<b>'),
          },
        ],
      },
      raised: 1,
    },
    {
      title: 'fires once while the ETA hovers round the limit',
      series: running({ remaining: hovering }),
      raised: 1,
      minutes: 100,
    },
    {
      title: 'holds while the ETA is gone',
      series: running({ ...SLOW, remaining: (minute) => (minute >= 8 && minute < 26 ? undefined : SLOW.remaining) }),
      at: { 25: [tooSlow('45m')] },
      raised: 1,
    },
    {
      title: 'holds over failed scrapes, each time',
      series: retimed(running(SLOW), (minute) => (minute % 10 >= 7 ? undefined : minute)),
      at: { 20: [tooSlow('50m')] },
      raised: 1,
    },
    {
      title: 'resolves when the job ends',
      series: retimed(running(SLOW), (minute) => (minute < 10 ? minute : undefined)),
      at: { 15: [] },
      raised: 1,
    },
    {
      title: 'resolves when the limit is raised',
      series: running({ ...SLOW, limit: switchAt(10, 2 * HOUR, 5 * HOUR) }),
      at: { 15: [] },
      raised: 1,
    },
    {
      title: 'resolves when the job has sped up',
      series: running({ remaining: switchAt(8, 10 * HOUR, HOUR) }),
      at: { 29: [] },
      raised: 1,
    },
    quiet('for a job that fits', running({ remaining: HOUR })),
    quiet('for a brief spike of the ETA', running({ remaining: switchAt(4, 20 * HOUR, HOUR) })),
    quiet('for a suspended job', running({ ...SLOW, state: 'suspended' })),
    quiet('for a job without a limit', running({ ...SLOW, limit: () => undefined })),
  ],
  SlurmJobNearTimeLimit: [
    fires('fires at 90% without an ETA', running(LATE), 6, NEAR),
    fires('does not trust an ETA from a log', running({ ...LATE, remaining: MINUTE, source: 'log' }), 6, NEAR),
    fires('fires when the ETA is past the limit', running({ ...LATE, remaining: 2 * HOUR }), 6, NEAR),
    fires(
      'is informational for a resumable job',
      running({ ...LATE, infos: RESUMABLE }),
      6,
      ofJob('info', `has 59m left of its 10h. ${ROUTINE}`),
    ),
    fires(
      "fires although another job's mount hangs",
      [
        ...running({ ...LATE, remaining: 2 * HOUR }),
        job('progress_stalled_seconds', 0),
        exporter('progress_hung_reads', 1),
      ],
      6,
      NEAR,
    ),
    quiet('early in the job', running()),
    quiet('when the ETA says that it will finish', running({ ...LATE, remaining: MINUTE })),
    quiet('when such an ETA has just gone', running({ ...LATE, remaining: switchAt(3, MINUTE) })),
  ],
  SlurmJobOverTimeLimit: [
    {
      ...fires(
        'fires in the grace period',
        running({ age: 10 * HOUR, remaining: HOUR }),
        3,
        ofJob(
          'warning',
          'is 3m past its limit of 10h. Slurm will kill it when the grace period ends, so have it save its work now.',
        ),
      ),
      alone: true,
    },
    fires(
      'is informational for a resumable job',
      running({ age: 10 * HOUR, infos: RESUMABLE }),
      3,
      ofJob('info', `is 3m past its limit of 10h. ${ROUTINE}`),
    ),
    quiet(
      'within the minute that any job can exceed',
      retimed(running({ age: 10 * HOUR + MINUTE }), () => 0),
    ),
    quiet('while a killed job is completing', running({ age: 11 * HOUR, state: 'completing' })),
  ],
  SlurmJobTimedOut: [
    fires(
      'fires at once',
      finished({ state: 'timeout' }, { elapsed_seconds: 26 * HOUR + 12 }),
      0,
      ofJob('warning', 'ran out of time after 1d 2h. Resubmit it with a longer --time, or from its last checkpoint.'),
    ),
    fires(
      'is informational for a resumable job',
      finished({ state: 'timeout', resumable: 'true' }, { elapsed_seconds: HOUR }),
      0,
      ofJob('info', `ran out of time after 1h. ${ROUTINE}`),
    ),
    quiet('for a cancelled job', finished({ state: 'cancelled' }, { elapsed_seconds: HOUR })),
  ],
};
