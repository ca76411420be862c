import type { Site } from '../../../model/site.js';
import type { AgentCoverage, Gap } from '../../../model/snapshot.js';
import type { CheckLine } from '../../../runtime/collector.js';
import { plural } from '../../../util/format.js';

const GAPS: readonly (readonly [gap: Gap, problem: string, fix: string])[] = [
  [
    'absent',
    'no series',
    'that is normal for a job that has just started; otherwise check --usage.prometheus.preset and .selector, and that its nodes are scraped',
  ],
  [
    'stale',
    'samples that are too old, or from before the start',
    "compare --usage.prometheus.max-age with the scrape interval, and this host's clock with the server's",
  ],
  ['partial', 'series for only some nodes', 'see that each node is scraped; one that has run no step may have none'],
  ['ambiguous', 'more series than nodes', 'pick one cluster, or one scrape job, with --usage.prometheus.selector'],
];

export function describeAgents(coverage: AgentCoverage, site: Site | undefined): CheckLine[] {
  const { isUp, faults, covered, gaps, withoutCpu, withoutGpu } = coverage;
  const lines = faults.map((fault): CheckLine => ({ level: 'FAIL', ...fault }));
  if (!isUp) return lines;
  const running = Object.values(gaps).reduce((sum, count) => sum + count, covered);
  const level = covered > 0 || running === 0 ? 'ok' : 'warn';
  lines.push({ level, text: `node agents cover ${covered} of ${plural(running, 'running job')}` });
  const warn = (count: number, problem: string, fix: string): void => {
    if (count > 0) lines.push({ level: 'warn', text: `for ${plural(count, 'job')}, node agents have ${problem}`, fix });
  };
  for (const [gap, problem, fix] of GAPS) warn(gaps[gap], problem, fix);
  warn(withoutCpu, 'no CPU time', 'set --usage.prometheus.query.cpu');
  warn(withoutGpu, 'no GPU use', 'scrape the GPU exporter, or set --usage.prometheus.query.gpu-utilization');
  if (site?.killsOnReading && site.inflatedBy) {
    lines.push({
      level: 'warn',
      text: "Slurm kills a job on its own memory reading (OverMemoryKill), which can be higher than the agents'",
      fix: 'to be warned by that reading, leave out --usage.prometheus.url',
    });
  }
  return lines;
}
