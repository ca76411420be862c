import type { VNode } from 'preact';
import type { EndedRecord, JobRecord } from '../../../listing/listing.js';
import type { JobDetail } from '../../../listing/views.js';
import { hasEnded, hasRisk, isUnknown, isWaiting, spareText, stillText } from '../../../listing/wording.js';
import { type AnyJob, momentText, stateText } from '../words.js';
import { Copyable } from './copyable.js';

interface Point {
  readonly tone: 'bad' | 'warn' | 'good' | 'muted';
  readonly title: string;
  readonly message: string;
  readonly advice?: string | null;
}

function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, '.');
}

function risksOf(job: AnyJob): Point[] {
  return job.verdict.map(({ risk, severity, message, advice }) => ({
    tone: severity === 'warning' ? 'bad' : 'warn',
    title: `${hasEnded(job) ? 'Ended' : severity === 'warning' ? 'At risk' : 'Note'}: ${stateText(risk)}`,
    message,
    advice,
  }));
}

function endingOf({ state, exit_code: code, end_timestamp_seconds: end }: EndedRecord): Point {
  const tone = state === 'completed' ? 'good' : state === 'cancelled' ? 'muted' : 'bad';
  return {
    tone,
    title: `Ended: ${stateText(state)}`,
    message: `It ended on ${momentText(end)}, with exit code ${code}`,
  };
}

/** What there is to say beside its risks. */
function standingOf(job: JobRecord & JobDetail): Point | undefined {
  if (isWaiting(job)) {
    if (hasRisk(job, 'never_runnable')) return undefined;
    const message = job.pending_message ?? job.reason ?? 'Slurm gives no reason yet';
    return { tone: 'muted', title: 'Why it is pending', message, advice: job.pending_advice };
  }
  if (stillText(job) && !hasRisk(job, 'stalled')) {
    return { tone: 'warn', title: 'Not advancing', message: `${stillText(job)}, so its ETA cannot be relied on` };
  }
  if (isUnknown(job)) {
    return job.not_yet_judged
      ? { tone: 'muted', title: 'Not yet judged', message: 'The exporter must watch it for a little longer' }
      : { tone: 'muted', title: 'Cannot be judged', message: 'Nothing tells whether it will finish within its limit' };
  }
  if (job.verdict.length > 0) return undefined;
  const spare = spareText(job);
  return {
    tone: 'good',
    title: 'No risk found',
    message: spare ? `At its pace it ends with ${spare}` : 'Nothing calls for action',
  };
}

function pointsOf(job: JobDetail): Point[] {
  const risks = risksOf(job);
  if (hasEnded(job)) return risks.length > 0 ? risks : [endingOf(job)];
  const standing = standingOf(job);
  return standing ? [...risks, standing] : risks;
}

/** Whatever follows a `#` is words, and not to be pasted. */
function Advice({ line, label }: { readonly line: string; readonly label: string }): VNode {
  const [command, ...words] = line.split(/(?:^| )# /);
  return (
    <div class="advice">
      <h3>{label}</h3>
      {command && <Copyable text={command} />}
      {words.length > 0 && <p class="muted">{sentence(words.join(' # '))}</p>}
    </div>
  );
}

export function Verdict({ job }: { readonly job: JobDetail }): VNode {
  return (
    <>
      {pointsOf(job).map(({ tone, title, message, advice }) => (
        <section key={title} class={`card verdict ${tone}`}>
          <h2>{title}</h2>
          <p>{sentence(message)}</p>
          {advice && (
            <Advice line={advice} label={advice.startsWith('--') ? 'Next time, ask sbatch for' : 'What to do'} />
          )}
        </section>
      ))}
    </>
  );
}
