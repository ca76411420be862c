import type { VNode } from 'preact';
import { type ArraySummary, ORDERS } from '../../../listing/views.js';
import { COLUMNS } from '../list/columns.js';
import { Tasks } from '../list/row.js';
import { ArrayStates } from '../state.js';

const TASK_COLUMNS = ORDERS.filter((key) => key !== 'user' && key !== 'project');

export function ArrayCard({ array }: { readonly array: ArraySummary }): VNode {
  return (
    <section class="card flush" id="array">
      <div id="summary">
        <h2>{`Array ${array.array_job_id}`}</h2>
        <ArrayStates array={array} />
      </div>
      <table>
        <thead>
          <tr>
            {TASK_COLUMNS.map((key) => (
              <th key={key} class={key} scope="col">
                {COLUMNS[key].title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <Tasks array={array} columns={TASK_COLUMNS} />
        </tbody>
      </table>
    </section>
  );
}
