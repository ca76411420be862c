import type { VNode } from 'preact';
import { MOST_OPEN, ORDERS, type ViewQuery, type ViewRow } from '../../../listing/views.js';
import { hasEnded } from '../../../listing/wording.js';
import type { Choose } from './choice.js';
import { COLUMNS, type ColumnKey } from './columns.js';
import { ArrayRows, keyOf, Row } from './row.js';

interface Props {
  readonly rows: readonly ViewRow[];
  readonly choice: ViewQuery;
  readonly choose: Choose;
}

export function Table({ rows, choice, choose }: Props): VNode {
  const { order, limit } = choice;
  const hasProjects = order.endsWith('project') || rows.some(({ job }) => !hasEnded(job) && job.project);
  const columns = ORDERS.filter((key) => key !== 'project' || hasProjects);
  const open = choice.open.split(',').filter(Boolean).slice(-MOST_OPEN);

  const heading = (key: ColumnKey): VNode => {
    const sort = order === key ? 'ascending' : order === `-${key}` ? 'descending' : undefined;
    const next = sort === undefined ? key : sort === 'ascending' ? `-${key}` : '';
    return (
      <th key={key} class={key} scope="col" aria-sort={sort}>
        <button type="button" class="sorter" onClick={() => choose({ order: next })}>
          {COLUMNS[key].title}
        </button>
      </th>
    );
  };

  // The keys keep each job's elements through a refresh, and with them the focus and any selected text.
  const row = ({ job, array }: ViewRow): VNode => {
    if (!array) return <Row key={keyOf(job)} job={job} columns={columns} />;
    const id = array.array_job_id;
    const isOpen = open.includes(id);
    const toggle = (): void =>
      choose({ limit, open: (isOpen ? open.filter((each) => each !== id) : [...open, id]).join() });
    return <ArrayRows key={`array ${id}`} job={job} array={array} columns={columns} isOpen={isOpen} toggle={toggle} />;
  };

  return (
    <table>
      <thead>
        <tr>{columns.map(heading)}</tr>
      </thead>
      <tbody>{rows.map(row)}</tbody>
    </table>
  );
}
