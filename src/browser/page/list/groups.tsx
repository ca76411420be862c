import type { VNode } from 'preact';
import { GROUPS, type Group, type ViewCounts } from '../../../listing/views.js';
import { countText } from '../words.js';
import type { Choose } from './choice.js';

const TITLES: Readonly<Record<Group, string>> = {
  all: 'All',
  'at-risk': 'At risk',
  unknown: 'Unknown',
  started: 'Started',
  pending: 'Pending',
  ended: 'Ended',
};

interface Props {
  readonly chosen: Group;
  readonly counts: ViewCounts | undefined;
  readonly choose: Choose;
}

/** Never a plain 0 at risk while verdicts are still to come, or where no job can be judged. */
function figureOf(group: Group, counts: ViewCounts): string {
  const figure = counts[group].toLocaleString();
  if (group !== 'at-risk' || counts.unknown === 0) return figure;
  if (counts[group] === 0 && (counts.not_yet_judged > 0 || counts.unknown === counts.started)) return '?';
  return counts.not_yet_judged > 0 ? `${figure}+` : figure;
}

function unknownText({ unknown, not_yet_judged: waiting }: ViewCounts): string {
  const never = unknown - waiting;
  return [
    waiting > 0 && `${countText(waiting, 'job')} not yet judged, so more may be at risk.`,
    never > 0 && `${countText(never, 'job')} cannot be judged: no progress or other run tells the time needed.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function Groups({ chosen, counts, choose }: Props): VNode {
  return (
    <div id="summary">
      <fieldset id="groups" aria-label="Show">
        {GROUPS.map((group) => (
          <button key={group} type="button" aria-pressed={group === chosen} onClick={() => choose({ group })}>
            {TITLES[group]}{' '}
            <b class={group === 'at-risk' && counts?.[group] ? 'bad' : ''}>{counts ? figureOf(group, counts) : '–'}</b>
          </button>
        ))}
      </fieldset>
      <p id="unknown" class="muted small">
        {counts && unknownText(counts)}
      </p>
    </div>
  );
}
