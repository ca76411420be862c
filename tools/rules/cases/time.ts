import { type Cases, type Expected, fires, ofJob, quiet } from './case.js';
import {
  collector,
  finished,
  HOUR,
  info,
  type Labels,
  MINUTE,
  type Run,
  relabelled,
  restartedAt,
  retimed,
  risk,
  riskFrom,
  running,
  type Series,
  switchAt,
  type Values,
  withGap,
} from './series.js';

const ROUTINE = 'It is resumable, so this is routine.';
const RESUMABLE = [info(1, { resumable: 'true' })];

const SLOW = { age: 50 * MINUTE, limit: 2 * HOUR, remaining: 190 * MINUTE } as const;
const SLOW_ADVICE =
  'Ask an administrator to raise its limit, have it save a checkpoint, or resubmit it with a longer --time.';
const tooSlow = (left: string, labels?: Labels): Expected =>
  ofJob('warning', `needs about 3h 10m more, has ${left} left. ${SLOW_ADVICE}`, labels);
const slow = (run: Run = {}, raised: Values = switchAt(5, undefined, 1)): Series[] => [
  ...running({ ...SLOW, ...run }),
  risk('time', raised),
];
const hovering = (minute: number): number => 9 * HOUR - minute * MINUTE + (minute % 30 < 8 ? 300 : -300);

const LATE = { age: 9 * HOUR - 5 * MINUTE } as const;
const NEAR_ADVICE =
  'Unless it is about to finish, have it save a checkpoint or ask an administrator to raise its limit.';
const NEAR = ofJob('warning', `has 59m left of its 10h. ${NEAR_ADVICE}`);

export const TIME_CASES: Cases = {
  SlurmJobProjectedToExceedTimeLimit: [
    { ...fires('fires as soon as the risk is raised', slow(), 5, tooSlow('1h 5m')), alone: true },
    fires(
      'is informational for a resumable job',
      [...running({ ...SLOW, infos: RESUMABLE }), riskFrom(5, 'time', 'info')],
      5,
      ofJob('info', `needs about 3h 10m more, has 1h 5m left. ${ROUTINE}`),
    ),
    fires(
      'tells two clusters and two exporters apart',
      [
        ...slow(),
        ...relabelled(slow(), { instance: 'spare:10341' }),
        ...relabelled(running(SLOW), { cluster: 'b' }),
        ...relabelled([collector('jobs', 0)], { cluster: 'b' }),
      ],
      5,
      tooSlow('1h 5m'),
      tooSlow('1h 5m', { instance: 'spare:10341' }),
    ),
    {
      title: 'stays the same alert when the job is renamed and moved, with both info series live',
      series: slow({
        infos: [info(switchAt(12, 1)), info(switchAt(10, undefined, 1), { name: 'new', nodelist: 'node2' })],
      }),
      at: { 11: [tooSlow('59m')], 25: [tooSlow('45m')] },
      raised: 1,
    },
    {
      title: 'becomes a warning when its risk does',
      series: [...slow(), risk('time', switchAt(5, 1), 'info')],
      at: { 15: [tooSlow('55m')] },
      raised: 2,
    },
    {
      title: 'quotes a name that looks like a template or a second line',
      series: slow({ infos: [info(1, { name: '{{ 1 }}"\n<b>' })] }),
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
      series: [...running({ remaining: hovering }), riskFrom(5, 'time')],
      at: { 25: [ofJob('warning', `needs about 8h 30m more, has 8h 35m left. ${SLOW_ADVICE}`)] },
      raised: 1,
      minutes: 100,
    },
    {
      title: 'holds while the ETA is gone',
      series: slow({ limit: 3 * HOUR, remaining: switchAt(8, SLOW.remaining) }),
      at: {
        25: [tooSlow('1h 45m')],
        80: [ofJob('warning', `was too slow when it last had an ETA, and has 50m left. ${SLOW_ADVICE}`)],
      },
      raised: 1,
      minutes: 80,
    },
    {
      title: 'holds over a restart that keeps the ETA',
      series: restartedAt(10, slow({}, withGap(10, 17))),
      at: { 16: [tooSlow('54m')] },
      raised: 1,
    },
    {
      title: 'holds over a restart after which the ETA takes long to return',
      series: restartedAt(10, slow({ remaining: withGap(10, 35, SLOW.remaining) }, withGap(10, 40))),
      at: { 30: [tooSlow('40m')] },
      raised: 1,
      minutes: 45,
    },
    {
      title: 'resolves after a restart once the new ETA has raised no risk',
      series: restartedAt(
        10,
        slow({ remaining: withGap(10, 15, switchAt(10, SLOW.remaining, MINUTE)) }, switchAt(10, 1)),
      ),
      at: { 26: [] },
      raised: 1,
    },
    {
      title: 'resolves after a restart when the limit is raised before there is an ETA',
      series: restartedAt(
        10,
        slow({ remaining: switchAt(10, SLOW.remaining), limit: switchAt(20, 2 * HOUR, 5 * HOUR) }, switchAt(10, 1)),
      ),
      at: { 26: [] },
      raised: 1,
    },
    {
      title: 'holds over failed scrapes, each time',
      series: retimed(slow(), (minute) => (minute % 10 >= 7 ? undefined : minute)),
      at: { 20: [tooSlow('50m')] },
      raised: 1,
    },
    {
      title: 'resolves when the job ends',
      series: retimed(slow(), (minute) => (minute < 10 ? minute : undefined)),
      at: { 15: [] },
      raised: 1,
    },
    {
      title: 'resolves with its risk',
      series: slow({}, switchAt(10, 1)),
      at: { 15: [] },
      raised: 1,
    },
    quiet('for an ETA past the limit that is no risk', running(SLOW)),
    quiet('for another risk', [...running(SLOW), risk('memory')]),
    quiet('for a job that is only near its limit', [
      ...running({ ...LATE, remaining: MINUTE, source: 'log' }),
      riskFrom(6, 'time'),
    ]),
  ],
  SlurmJobNearTimeLimit: [
    { ...fires('fires as soon as the risk is raised', [...running(LATE), riskFrom(6, 'time')], 6, NEAR), alone: true },
    fires(
      'fires at 90% for a job that was already too slow',
      [...running({ age: LATE.age - MINUTE, remaining: 2 * HOUR }), risk('time')],
      6,
      ofJob('warning', `has 1h left of its 10h. ${NEAR_ADVICE}`),
    ),
    fires(
      'is informational for a resumable job',
      [...running({ ...LATE, infos: RESUMABLE }), riskFrom(6, 'time', 'info')],
      6,
      ofJob('info', `has 59m left of its 10h. ${ROUTINE}`),
    ),
    {
      title: 'keeps its severity over a restart',
      series: restartedAt(10, [...running({ age: 9 * HOUR }), risk('time', withGap(10, 17), 'info')]),
      at: { 16: [ofJob('info', `has 44m left of its 10h. ${ROUTINE}`)] },
      raised: 1,
    },
    quiet('at 90% without a risk', running(LATE)),
  ],
  SlurmJobOverTimeLimit: [
    {
      ...fires(
        'fires in the grace period',
        [...running({ age: 10 * HOUR, remaining: HOUR }), risk('time')],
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
      [...running({ age: 10 * HOUR, infos: RESUMABLE }), risk('time', 1, 'info')],
      3,
      ofJob('info', `is 3m past its limit of 10h. ${ROUTINE}`),
    ),
    quiet(
      'within the minute that any job can exceed',
      retimed([...running({ age: 10 * HOUR + MINUTE }), risk('time')], () => 0),
    ),
    quiet('without a risk, as while a killed job is completing', running({ age: 11 * HOUR, state: 'completing' })),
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
