// What the 2D and 3D plots share. No job's text goes to Plotly, which would read it as markup.

import type { Data, Layout } from 'plotly.js-dist-min';
import { durationTicks } from './duration-ticks.js';
import type { Group } from './groups.js';
import { type Axis, type Scale, shareAlong, valueAlong } from './scale.js';
import { numberAt } from './table.js';
import { formatValue } from './units.js';

export interface Figure {
  readonly data: Data[];
  readonly layout: Partial<Layout>;
}

export interface Scene {
  readonly x: Axis;
  readonly y: Axis;
  readonly groups: readonly Group[];
  /** Set when the colour is a number. */
  readonly shade: Scale | undefined;
}

/** Viridis without its ends, which vanish on a dark or a light page. */
const SHADES: [number, string][] = [
  [0, '#5b43a8'],
  [0.33, '#2a86a0'],
  [0.66, '#44bf70'],
  [1, '#ecd11c'],
];
const SHADE_TICKS = [0, 0.25, 0.5, 0.75, 1];

export function themeColour(name: 'page' | 'text' | 'muted' | 'grid'): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function baseLayout({ shade }: Scene): Partial<Layout> {
  return {
    paper_bgcolor: themeColour('page'),
    plot_bgcolor: themeColour('page'),
    font: { family: 'system-ui, sans-serif', size: 13, color: themeColour('text') },
    modebar: { bgcolor: themeColour('page'), color: themeColour('muted'), activecolor: themeColour('text') },
    showlegend: false,
    hovermode: 'closest',
    ...(shade && {
      coloraxis: {
        cmin: 0,
        cmax: 1,
        colorscale: SHADES,
        colorbar: {
          title: { text: shade.column.title, side: 'right' },
          tickvals: SHADE_TICKS,
          ticktext: SHADE_TICKS.map((share) => formatValue(shade.column.kind, valueAlong(shade, share))),
          thickness: 14,
          outlinewidth: 0,
          len: 0.8,
        },
      },
    }),
  };
}

interface AxisLayout {
  title: { text: string };
  type: 'date' | 'log' | 'linear';
  gridcolor: string;
  zeroline: boolean;
  exponentformat: 'none';
  dtick?: string | number;
  tickvals?: number[];
  ticktext?: string[];
}

export function axisLayout({ column, unit, isLog, low, high, visible }: Axis): AxisLayout {
  const ticks = column.kind === 'duration' ? durationTicks(visible) : undefined;
  const linear = column.kind === 'timestamp' ? 'date' : 'linear';
  return {
    title: { text: unit.name && !ticks ? `${column.title} (${unit.name})` : column.title },
    type: isLog ? 'log' : linear,
    gridcolor: themeColour('grid'),
    zeroline: false,
    exponentformat: 'none',
    ...(column.kind === 'count' && !isLog && high - low < 6 && { dtick: 1 }),
    ...(ticks && {
      tickvals: ticks.map(({ seconds }) => seconds / unit.size),
      ticktext: ticks.map(({ text }) => text),
    }),
  };
}

export function markerColour(
  { shade }: Scene,
  { colour, rows }: Group,
): { color: string | number[]; coloraxis?: 'coloraxis' } {
  if (!shade) return { color: colour };
  return { color: rows.map((row) => shareAlong(shade, numberAt(shade.column, row))), coloraxis: 'coloraxis' };
}

export function countPoints({ groups }: Scene): number {
  return groups.reduce((sum, { rows }) => sum + rows.length, 0);
}
