import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import {
  type Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  DashboardLinkType,
  defaultDashboardLink,
  type Panel,
  type VariableModel,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { exporterVariables } from './variables.js';

/** Grafana takes an XY chart without a version, or with one below 11.1, for the old kind, and rewrites its options. */
const PLUGIN_VERSION = '12.0.0';
const TAG = 'slurm-progress-exporter';

export interface Layout {
  readonly uid: string;
  readonly title: string;
  readonly description: string;
  readonly from: string;
  readonly variables: readonly Builder<VariableModel>[];
  readonly panels: readonly Builder<Panel>[];
}

export function dashboard({ uid, title, description, from, variables, panels }: Layout): Dashboard {
  // The SDK's default placement would hide the links in a menu.
  const { placement: _, ...link } = defaultDashboardLink();
  const builder = new DashboardBuilder(title)
    .uid(uid)
    .description(description)
    .tags([TAG])
    .readonly()
    .refresh('1m')
    .time({ from, to: 'now' })
    .tooltip(DashboardCursorSync.Crosshair)
    .variables([...exporterVariables(), ...variables]);
  for (const [index, panel] of panels.entries()) {
    builder.withPanel({ build: () => ({ ...panel.build(), id: index + 1, pluginVersion: PLUGIN_VERSION }) });
  }
  const links = [{ ...link, title: 'Slurm', type: DashboardLinkType.Dashboards, tags: [TAG], includeVars: true }];
  return { ...builder.build(), links };
}
