import type * as PlotlyApi from 'plotly.js-dist-min';
import type { Figure } from './figure.js';

/** The page loads it in a script of its own, before this one. */
declare const Plotly: typeof PlotlyApi;

const CONFIG: Partial<PlotlyApi.Config> = {
  displaylogo: false,
  // On by default: a button that uploads the data.
  showSendToCloud: false,
  // Plotly's picture lacks the legend, and its resets go back to the zoom that the page was opened with.
  modeBarButtonsToRemove: [
    'select2d',
    'lasso2d',
    'toImage',
    'resetScale2d',
    'resetCameraDefault3d',
    'resetCameraLastSave3d',
  ],
  doubleClick: 'autosize',
  showTips: false,
};

export function detectWebGl(): boolean {
  const context = document.createElement('canvas').getContext('webgl');
  context?.getExtension('WEBGL_lose_context')?.loseContext();
  return context !== null;
}

export interface PlotListener {
  hover(row: number | undefined): void;
  pick(row: number): void;
  /** The ends of x and then y, as Plotly has them; none for the whole plot. */
  zoom(ends: readonly (number | string)[]): void;
  turn(camera: readonly number[]): void;
  resize(): void;
}

function rowOf({ points }: { points: { customdata?: unknown }[] }): number | undefined {
  const row = points[0]?.customdata;
  return typeof row === 'number' ? row : undefined;
}

/** Draws figures into one element, and says what the reader does to them. */
export class Plot {
  readonly #node: HTMLElement;
  readonly #listener: PlotListener;
  #graph: PlotlyApi.PlotlyHTMLElement | undefined;
  #revision = 0;

  constructor(node: HTMLElement, listener: PlotListener) {
    this.#node = node;
    this.#listener = listener;
    // The legend and the status line take room from the plot without the window changing size.
    new ResizeObserver(async () => {
      if (!node.hasChildNodes() || node.offsetWidth === 0) return;
      await Plotly.Plots.resize(node);
      listener.resize();
    }).observe(node);
  }

  /** Where the points of a 2D plot lie on the screen. */
  get area(): DOMRect | undefined {
    return this.#node.querySelector('.nsewdrag[data-subplot="xy"]')?.getBoundingClientRect();
  }

  /** The figure decides the zoom and the camera. Only the chosen tool is kept. */
  async draw({ data, layout }: Figure): Promise<void> {
    const revision = { uirevision: ++this.#revision, modebar: { ...layout.modebar, uirevision: 'kept' } };
    const graph = await Plotly.react(this.#node, data, { ...layout, ...revision, autosize: true }, CONFIG);
    if (this.#graph) return;
    this.#graph = graph;
    graph.on('plotly_hover', (event) => this.#listener.hover(rowOf(event)));
    graph.on('plotly_unhover', () => this.#listener.hover(undefined));
    graph.on('plotly_click', (event) => {
      const row = rowOf(event);
      if (row !== undefined) this.#listener.pick(row);
    });
    graph.on('plotly_relayout', (changes) => this.#report(graph.layout, changes));
  }

  /** A PNG, as a data address. */
  picture(scale: number): Promise<string> {
    const { offsetWidth: width, offsetHeight: height } = this.#node;
    return Plotly.toImage(this.#node, { format: 'png', width, height, scale });
  }

  clear(): void {
    this.#graph = undefined;
    Plotly.purge(this.#node);
  }

  #report({ xaxis, yaxis }: Partial<PlotlyApi.Layout>, changes: object): void {
    const has = (pattern: RegExp): boolean => Object.keys(changes).some((key) => pattern.test(key));
    if ('scene.camera' in changes) {
      const { eye, center, up } = changes['scene.camera'] as Record<string, Record<'x' | 'y' | 'z', number>>;
      this.#listener.turn([eye, center, up].flatMap((point) => (point ? [point.x, point.y, point.z] : [])));
    } else if (has(/^[xy]axis\.autorange/)) this.#listener.zoom([]);
    else if (has(/^[xy]axis\.range/)) this.#listener.zoom([...(xaxis?.range ?? []), ...(yaxis?.range ?? [])]);
  }
}
