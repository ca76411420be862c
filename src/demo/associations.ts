import { type Demo, noise, pendingJobs, runningJobs } from './cluster.js';
import { CPUS_PER_USER } from './stories.js';

/** The CPUs in use, by account and then by user. For benchmarks, further users are added who run nothing. */
function treeOf(demo: Demo, now: number): Map<string, Map<string, number>> {
  const tree = new Map<string, Map<string, number>>();
  const add = (account: string, user: string, cpus: number): void => {
    const users = tree.get(account) ?? new Map<string, number>();
    tree.set(account, users.set(user, (users.get(user) ?? 0) + cpus));
  };
  for (const { story, user } of pendingJobs(demo)) add(story.account, user, 0);
  for (const { story, user } of runningJobs(demo, now)) add(story.account, user, story.cpus);
  for (let index = 0; index < (demo.associations ?? 0); index++) add(`group${index % 500}`, `member${index}`, 0);
  return tree;
}

const sum = (values: Iterable<number>): number => [...values].reduce((total, value) => total + value, 0);

export function* sshare(demo: Demo, _args: readonly string[], now: number): Generator<string> {
  const tree = treeOf(demo, now);
  const all = sum([...tree.values()].map((users) => sum(users.values()))) || 1;
  const cells = (shares: number, cpus: number): string =>
    [1, shares.toFixed(6), cpus * 86_400, (cpus / all).toFixed(6), (cpus / all).toFixed(6)].join('|');
  yield 'Account|User|Partition|RawShares|NormShares|RawUsage|NormUsage|EffectvUsage|FairShare|LevelFS\n';
  for (const [account, users] of tree) {
    const cpus = sum(users.values());
    yield ` ${account}|||${cells(1 / tree.size, cpus)}||${cpus > 0 ? (all / cpus / tree.size).toFixed(6) : 'inf'}\n`;
    for (const [user, own] of users)
      yield `  ${account}|${user}||${cells(1 / users.size, own)}|${(2 ** ((-tree.size * own) / all)).toFixed(6)}|inf\n`;
  }
}

/** As long as Slurm's lines, nearly all of which is resources without a limit. */
function tres(cpus: number, limit: number | string = 'N'): string {
  const others = ['mem', 'energy', 'node', 'billing', 'fs/disk', 'vmem', 'pages', 'gres/gpu', 'gres/gpu:a100'];
  return `cpu=${limit}(${cpus}),${others.map((name) => `${name}=N(0)`).join(',')}`;
}

export function* assocMgr(demo: Demo, now: number): Generator<string> {
  const byUser = new Map<string, number>();
  const line = (account: string, user: string, limits: string): string =>
    `ClusterName=demo Account=${account} UserName=${user && `${user}(1)`} Partition= ID=1 ParentAccount=${user ? '' : 'root(1)'} DefAssoc=No ${limits} GrpTRESMins=${tres(0)} GrpTRESRunMins=${tres(0)} MaxTRESPJ=\n`;
  yield 'Current Association Manager state\n';
  for (const [account, users] of treeOf(demo, now)) {
    const cpus = sum(users.values());
    yield line(account, '', `GrpTRES=${tres(cpus, 256 * Math.ceil((cpus + 1) / 200))}`);
    for (const [user, own] of users) {
      if (user.startsWith('demo')) byUser.set(user, (byUser.get(user) ?? 0) + own);
      yield line(account, user, `GrpTRES=${tres(own)} MaxSubmitJobs=5000(${Math.ceil(own / 8)})`);
    }
  }
  const users = Array.from(
    byUser,
    ([user, cpus]) => `${user}(1)={MaxTRESPU=${tres(Math.min(cpus, CPUS_PER_USER), CPUS_PER_USER)}}`,
  );
  yield `QOS=normal(1) MaxWallPJ=20160 Account Limits= No Accounts User Limits= ${users.join(' ')}\n`;
}

export function sdiag(demo: Demo, _args: readonly string[], now: number): string[] {
  const midnight = now - (now % 86_400);
  const count = (perMinute: number): number => Math.floor((perMinute * (now - midnight)) / 60);
  const cycle = (usual: number): string =>
    `\tLast cycle: ${Math.round(usual * (0.5 + noise(now)))}\n\tMax cycle: ${4 * usual}\n\tMean cycle: ${usual}`;
  const rpc = (name: string, perMinute: number): string =>
    `\t${name} (1) count:${count(perMinute)} ave_time:900 total_time:${900 * count(perMinute)}`;
  const rate = demo.size / 60;
  return [
    `Data since      midnight (${midnight})`,
    `Server thread count: ${2 + Math.round(4 * noise(now))}\nAgent queue size: 0\nAgent count: 0\nAgent thread count: 0\nDBD Agent queue size: 0`,
    ...Object.entries({ submitted: 1, started: 1, completed: 0.9, canceled: 0.05, failed: 0.05 }).map(
      ([event, share]) => `Jobs ${event}: ${count(share * rate)}`,
    ),
    `Main schedule statistics (microseconds):\n${cycle(20_000)}\n\tTotal cycles: ${count(6)}\n\tMean depth cycle: 40\n\tLast queue length: 46`,
    `Backfilling stats\n\tTotal backfilled jobs (since last stats cycle start): ${count(rate / 3)}\n\tTotal backfilled heterogeneous job components: 0`,
    `\tTotal cycles: ${count(2)}\n\tLast cycle when: lately (${now - (now % 30)})\n${cycle(1_500_000)}\n\tLast depth cycle: 46\n\tDepth Mean: 44\n\tLast queue length: 46`,
    `Remote Procedure Call statistics by message type\n${rpc('REQUEST_JOB_INFO', 40)}\n${rpc('REQUEST_NODE_INFO', 10)}`,
    `Remote Procedure Call statistics by user\n${rpc('root', 15)}\n${rpc('demo1', 35)}`,
  ].map((lines) => `${lines}\n`);
}
