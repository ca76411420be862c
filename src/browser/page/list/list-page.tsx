import type { VNode } from 'preact';
import type { View, ViewQuery } from '../../../listing/views.js';
import { Frame } from '../frame.js';
import { type Polled, usePolled } from '../polling.js';
import { NO_FILTERS, parametersOf, useChoice } from './choice.js';
import { Filters } from './filters.js';
import { Groups } from './groups.js';
import { More } from './more.js';
import { Table } from './table.js';

function emptyText({ answer, trouble }: Polled<View>, { group }: ViewQuery, isFiltered: boolean): string {
  if (!answer && trouble === undefined) return 'Waiting for the exporter…';
  if (!answer) return trouble === 'no-list' ? 'There is no job list from Slurm.' : 'The exporter does not answer.';
  if (group === 'at-risk' && !isFiltered) return 'No job is known to be at risk.';
  if (group === 'ended' && !isFiltered) return 'No job is known to have ended lately.';
  return isFiltered || group !== 'all' ? 'No job matches.' : `There are no ${answer.scope}.`;
}

export function ListPage(): VNode {
  const [choice, choose] = useChoice();
  const path = `api/v1/view?${parametersOf(choice)}`;
  const polled = usePolled<View>(path, (view) => view);
  const { answer: view, heading } = polled;
  // The list always exists, so a 404 comes from a proxy that has lost the daemon.
  const trouble = polled.trouble === 'not-found' ? 'unreachable' : polled.trouble;
  const rows = view?.rows ?? [];
  const isFiltered = Object.keys(NO_FILTERS).some((key) => choice[key as keyof ViewQuery] !== '');
  return (
    <Frame title="Slurm jobs" heading={heading} asOf={view?.polled_timestamp_seconds} trouble={trouble}>
      <section class="card flush" aria-busy={polled.path !== path}>
        <Groups chosen={choice.group} counts={view?.counts ?? undefined} choose={choose} />
        <Filters choice={choice} view={view} choose={choose} />
        <Table rows={rows} choice={choice} choose={choose} />
        {rows.length === 0 && (
          <p class="end" role="status">
            {emptyText(polled, choice, isFiltered)}
          </p>
        )}
        <More shown={rows.length} total={view?.total_rows ?? 0} choose={choose} />
      </section>
    </Frame>
  );
}
