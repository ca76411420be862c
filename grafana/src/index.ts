import { accountsDashboard } from './dashboards/accounts.js';
import { clusterDashboard } from './dashboards/cluster.js';
import { exporterDashboard } from './dashboards/exporter.js';
import { jobDashboard } from './dashboards/job.js';
import { jobsDashboard } from './dashboards/jobs.js';
import { queueDashboard } from './dashboards/queue.js';
import { schedulerDashboard } from './dashboards/scheduler.js';

/** Content by path. */
export function dashboardFiles(): Record<string, string> {
  const dashboards = [
    jobsDashboard(),
    jobDashboard(),
    queueDashboard(),
    clusterDashboard(),
    schedulerDashboard(),
    accountsDashboard(),
    exporterDashboard(),
  ];
  return Object.fromEntries(
    dashboards.map((each) => [`grafana/dashboards/${each.uid}.json`, `${JSON.stringify(each, null, 2)}\n`]),
  );
}
