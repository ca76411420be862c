export interface Alert {
  readonly name: string;
  readonly expr: string;
  readonly for?: string;
  /** Bridges a failed scrape or a restart of the exporter, which would otherwise end the alert and raise it anew. */
  readonly keepFiringFor?: string;
  /** A word, or a template that gives one. */
  readonly severity: string;
  /** Labels of the result that only the templates need. They are kept out of the alert's identity. */
  readonly transient?: readonly string[];
  readonly summary: string;
  readonly description: string;
}

export const BRIDGE = '5m';

export function runbookOf(name: string): string {
  return `docs/alerts.md#${name.toLowerCase()}`;
}

export function ruleOf(alert: Alert): Record<string, unknown> {
  // Prometheus removes a label that a rule sets to nothing, and the templates still see the original.
  const removed = Object.fromEntries((alert.transient ?? []).map((label) => [label, '']));
  return {
    alert: alert.name,
    expr: alert.expr,
    for: alert.for,
    keep_firing_for: alert.keepFiringFor,
    labels: { severity: alert.severity, ...removed },
    annotations: { summary: alert.summary, description: alert.description, runbook_url: runbookOf(alert.name) },
  };
}
