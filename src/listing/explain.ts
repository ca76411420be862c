import type { FullConfig } from '../collectors/index.js';
import type { Job } from '../model/job.js';
import { OUTCOMES, type Outcome } from '../model/outcomes.js';
import type { SourceFinding } from '../model/progress.js';
import { SOURCE_NAMES } from '../model/progress.js';
import { DEFAULT_PROGRESS_FILE, reportingLine } from '../progress/reporting-line.js';
import { expandFilePattern } from '../slurm/file-pattern.js';
import { type Bytes, bytesToText, textToBytes } from '../util/text.js';
import type { JobRecord } from './listing.js';
import { etaText, isWaiting, nameOf, notesOf, percentText, rangeText } from './wording.js';

/** What a look at the job's files found. */
export interface Search {
  readonly job: Job;
  readonly findings: readonly SourceFinding[];
  readonly config: FullConfig;
}

function sourceLines({ findings, config }: Search): string[] {
  return SOURCE_NAMES.flatMap((source) => {
    const line = (text: string): string => `  ${source.padEnd(9)} ${text}`;
    const own = findings.filter((finding) => finding.source === source);
    if (!config[`progress.source.${source}`]) return line(`switched off by --no-progress.source.${source}`);
    if (own.length === 0) return line(findings.at(-1)?.outcome === 'ok' ? 'not needed' : 'not tried');
    return own.map(({ path, outcome }) =>
      line(path === undefined ? OUTCOMES[outcome] : `${bytesToText(path)}: ${OUTCOMES[outcome]}`),
    );
  });
}

function etaLine(job: JobRecord): string {
  if (job.estimated_remaining_seconds !== null) {
    return [
      etaText(job),
      ...(job.forecast_basis === 'progress' ? [`most likely ${rangeText(job)}`] : []),
      ...(job.progress_covers === 'unsure' ? ['this may be only one phase of the job'] : []),
      ...(job.progress_is_ceiling ? ['the run may converge or stop early'] : []),
    ].join('; ');
  }
  if (job.progress_ratio === null) return 'none, because there is no progress';
  if (job.progress_stalled_seconds === null) return 'none, because its progress could not be read just now';
  return 'too little history: it must be seen to advance twice, by `jobs --watch` or by a running daemon';
}

function forecastLines(job: JobRecord): string[] {
  const { forecast_evidence: evidence, timeout_probability: chance } = job;
  if (evidence === null) return [];
  const ofTimeOut = chance === null ? '' : `, and a ${Math.round(100 * chance)}% chance of a time-out`;
  return [`Forecast: ${rangeText(job)} to go${ofTimeOut}: ${evidence}`];
}

/** What would make the job's log tell its progress. */
function logAdvice({ job, findings }: Search): string[] {
  const has = (...outcomes: Outcome[]): boolean => findings.some(({ outcome }) => outcomes.includes(outcome));
  if (has('no_total', 'no_epoch_total')) {
    // A comment cannot be added to. One that the job has is left to the shell to fetch, since it may hold anything.
    const kept = job.comment === '' ? '' : `$(squeue -h -j ${job.id} -o %k) `;
    return [
      '',
      `The log has a position. With N as the number of ${has('no_epoch_total') ? 'epochs' : 'steps'} in all, this gives the progress:`,
      `  scontrol update JobId=${job.id} Comment="${kept}total=N"`,
    ];
  }
  return [
    ...(has('buffered')
      ? ['', 'To have output written at once: `python -u`, `srun -u`, or in LAMMPS `thermo_modify flush yes`.']
      : []),
    ...(has('no_progress')
      ? [
          '',
          'If the log shows its progress in words of its own, give the exporter a pattern for them:',
          String.raw`  --progress.log-pattern='sweep (?<done>\d+) of (?<total>\d+)'`,
        ]
      : []),
  ];
}

function adviceFor(search: Search | undefined): string[] {
  if (search?.findings.some(({ outcome }) => outcome === 'not_permitted')) return [];
  if (search && !search.config['progress.source.file']) {
    if (!search.config['progress.source.comment'])
      return ['', 'To report progress, have the job print: step $done/$total'];
    return [
      '',
      'To report progress, add this to the job script:',
      '  scontrol update JobId=$SLURM_JOB_ID Comment="progress=$done/$total"',
    ];
  }
  const [pattern = DEFAULT_PROGRESS_FILE] = search?.config['progress.file'] ?? [];
  const path: Bytes | undefined = search && expandFilePattern(textToBytes(pattern), search.job);
  return [
    '',
    'To report progress, add this to the job script, where it has done some of its work:',
    `  ${reportingLine(pattern)}`,
    ...(path === undefined ? [] : [`For this job that must be ${bytesToText(path)}, also after a cd.`]),
  ];
}

/** Why the job has the progress and the ETA that it has. Without `search`, it is what a daemon knows. */
export function explain(job: JobRecord, search: Search | undefined): string[] {
  const notes = notesOf(job).filter((note) => !search || note !== job.progress_problem);
  const title = `Job ${job.job_id} (${nameOf(job)}) of ${job.user} is ${[job.state, ...notes].join('; ')}.`;
  const advice = [...job.verdict.map((risk) => risk.advice), job.pending_advice].flatMap((line) =>
    line === null ? [] : `Advice: ${line}`,
  );
  if (isWaiting(job))
    return [
      title,
      ...advice,
      ...forecastLines(job),
      'Progress is read once it runs.',
      ...adviceFor(search).slice(0, 3),
    ];
  const hasProgress = job.progress_ratio !== null;
  return [
    title,
    ...advice,
    '',
    `Progress: ${hasProgress ? `[${percentText(job.progress_ratio)}], from the source ${job.progress_source}${job.progress_format ? ` (${job.progress_format})` : ''}` : 'none'}`,
    ...(search ? sourceLines(search) : ['  Without --url, this also shows each place that is tried.']),
    `ETA: ${etaLine(job)}`,
    ...forecastLines(job),
    ...(hasProgress ? [] : [...(search ? logAdvice(search) : []), ...adviceFor(search)]),
  ];
}
