import { type Amounts, type Nodes, type Resources, USES, type Use } from '../../model/cluster.js';
import { getOrCreate, memoized } from '../../util/collections.js';
import { forEachPaced } from '../../util/pace.js';

export interface PartitionTotal extends Resources {
  readonly name: string;
  readonly nodesByState: ReadonlyMap<string, number>;
}

type Sum = Record<Use, number>;

const none = (): Sum => ({ allocated: 0, idle: 0, unavailable: 0 });

function add(sum: Sum, amounts: Amounts): void {
  for (const use of USES) sum[use] += amounts[use];
}

/** A node counts in each of its partitions. */
export const partitionTotals = memoized(async ({ nodes, partitions }: Nodes): Promise<PartitionTotal[]> => {
  const start = (): { cpus: Sum; memory: Sum; gpus: Map<string, Sum>; nodesByState: Map<string, number> } => ({
    cpus: none(),
    memory: none(),
    gpus: new Map(),
    nodesByState: new Map(),
  });
  const totals = new Map(partitions.map(({ name }) => [name, start()]));
  await forEachPaced(nodes, (node) => {
    for (const partition of node.partitions) {
      const { cpus, memory, gpus, nodesByState } = getOrCreate(totals, partition, start);
      add(cpus, node.cpus);
      add(memory, node.memory);
      for (const each of node.gpus) add(getOrCreate(gpus, each.type, none), each);
      nodesByState.set(node.state, (nodesByState.get(node.state) ?? 0) + 1);
    }
  });
  return Array.from(totals, ([name, total]) => ({
    ...total,
    name,
    gpus: Array.from(total.gpus, ([type, sum]) => ({ type, ...sum })),
  }));
});
