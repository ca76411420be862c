import { element, find } from '../dom.js';
import { checkbox, picker } from './controls.js';
import { Details } from './details.js';
import { countPoints, type Scene } from './figure.js';
import { figure2d, sampleStep } from './figure-2d.js';
import { figure3d } from './figure-3d.js';
import { FIRST_COLOUR, type Group, groupsOf } from './groups.js';
import { legendEntry } from './legend.js';
import { detectWebGl, Plot } from './plot.js';
import { axisOf, scaleOf } from './scale.js';
import { selectRows } from './selection.js';
import type { Column, Table } from './table.js';
import { countJobs } from './units.js';

/** Sets up the controls, and keeps the plot, legend and status line in step with them. */
export function explore(table: Table): void {
  const hasWebGl = detectWebGl();
  const numbers = table.columns.filter((column) => column.kind !== 'text');
  const colours = table.columns.filter(({ key }) => key !== 'job_id');
  const pickers = {
    x: picker('X', numbers, { key: 'time_limit_seconds', isLog: true }),
    y: picker('Y', numbers, { key: 'elapsed_seconds', isLog: true }),
    z: picker('Z', numbers, { key: 'memory_per_node_bytes', isLog: true }),
    colour: picker('Colour', colours, { key: 'state', isLog: false }),
  };
  const depth = checkbox('3d', hasWebGl ? '3D' : '3D needs WebGL, which is off or missing in this browser');
  depth.input.disabled = !hasWebGl;
  const [controls, legend, status, canvas] = [find('#controls'), find('#legend'), find('#status'), find('#plot')];
  controls.append(pickers.x.node, pickers.y.node, pickers.colour.node, element('div', {}, depth.node), pickers.z.node);

  let chosen: readonly Column[] = [];
  const hiddenColours = new Set<string>();
  const details = new Details(table, canvas);
  const plot = new Plot(canvas, (row) => (row === undefined ? details.hide() : details.show(row, chosen)));

  function toggle({ colour }: Group): void {
    if (!hiddenColours.delete(colour)) hiddenColours.add(colour);
    redraw();
    // The redraw replaced the button.
    find(`#legend [value="${colour}"]`).focus();
  }

  async function draw(): Promise<void> {
    const [x, y, { column, isLog }] = [pickers.x.read(), pickers.y.read(), pickers.colour.read()];
    const z = depth.input.checked ? pickers.z.read() : undefined;
    const axes = z ? [x, y, z] : [x, y];
    const { rows, note } = selectRows(table.size, [...axes, { column, isLog }]);
    chosen = [...axes.map((axis) => axis.column), column];
    pickers.z.node.hidden = !z;
    details.hide();

    const isShown = ({ colour }: Group): boolean => !hiddenColours.has(colour);
    const named = column.kind === 'text' ? groupsOf(column, rows) : undefined;
    legend.replaceChildren(...(named ?? []).map((group) => legendEntry(group, isShown(group), () => toggle(group))));
    const groups = named?.filter(isShown) ?? [{ label: '', colour: FIRST_COLOUR, rows }];
    if (groups.every((group) => group.rows.length === 0)) {
      status.textContent = `Nothing to plot. ${note}`.trim();
      return plot.clear();
    }

    const [across, up] = [scaleOf(x, rows), scaleOf(y, rows)];
    const shade = column.kind === 'text' ? undefined : scaleOf({ column, isLog }, rows);
    const scene: Scene = { x: axisOf(across, up), y: axisOf(up, across), groups, shade };
    const step = sampleStep(scene, hasWebGl);
    const sampling = step > 1 && `Without WebGL, 1 job in ${step} is drawn; the histograms count them all.`;
    status.textContent = [`${countJobs(countPoints(scene))} plotted.`, note, sampling].filter(Boolean).join(' ');
    const figure = z ? figure3d(scene, axisOf(scaleOf(z, rows))) : figure2d(scene, hasWebGl);
    await plot.draw(figure, axes.map((axis) => `${axis.column.key} ${axis.isLog}`).join());
  }

  function redraw(): void {
    canvas.setAttribute('aria-busy', 'true');
    draw()
      .catch((error: unknown) => {
        status.textContent = `The plot could not be drawn: ${error}`;
        reportError(error);
      })
      .finally(() => canvas.setAttribute('aria-busy', 'false'));
  }

  pickers.colour.node.addEventListener('change', () => hiddenColours.clear());
  controls.addEventListener('change', redraw);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
  redraw();
}
