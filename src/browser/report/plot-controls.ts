import { element } from '../dom.js';
import { type Address, WHOLE_PLOT } from './address.js';
import { checkbox, picker } from './controls.js';
import type { Choice } from './scale.js';
import type { Column, Table } from './table.js';

export interface PlotChoices {
  readonly x: Choice;
  readonly y: Choice;
  /** Only in 3D. */
  readonly z: Choice | undefined;
  readonly colour: Choice<Column>;
}

/** Fills `node` with the controls. The result reads the address, and brings them in step with it. */
export function plotControls(node: HTMLElement, table: Table, address: Address, hasWebGl: boolean): () => PlotChoices {
  const numbers = table.columns.filter((column) => column.kind !== 'text');
  const colours = table.columns.filter(({ key }) => key !== 'job_id');
  const x = picker('X', numbers, { key: 'time_limit_seconds', isLog: true }, address, WHOLE_PLOT);
  const y = picker('Y', numbers, { key: 'elapsed_seconds', isLog: true }, address, WHOLE_PLOT);
  const z = picker('Z', numbers, { key: 'memory_per_node_bytes', isLog: true }, address, WHOLE_PLOT);
  const colour = picker('Colour', colours, { key: 'state', isLog: false }, address, { hide: undefined });
  const depth = checkbox('3d', hasWebGl ? '3D' : '3D needs WebGL, which is off or missing in this browser');
  depth.input.disabled = !hasWebGl;
  depth.input.onchange = () =>
    address.change({ ...WHOLE_PLOT, camera: undefined, '3d': depth.input.checked ? '1' : undefined });
  node.append(x.node, y.node, colour.node, element('div', {}, depth.node), z.node);
  return () => {
    depth.input.checked = hasWebGl && address.get('3d') === '1';
    z.node.hidden = !depth.input.checked;
    return { x: x.read(), y: y.read(), z: depth.input.checked ? z.read() : undefined, colour: colour.read() };
  };
}
