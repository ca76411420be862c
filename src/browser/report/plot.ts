import type * as PlotlyApi from 'plotly.js-dist-min';
import type { Figure } from './figure.js';

/** The page loads it in a script of its own, before this one. */
declare const Plotly: typeof PlotlyApi;

const CONFIG: Partial<PlotlyApi.Config> = {
  displaylogo: false,
  // On by default: a button that uploads the data.
  showSendToCloud: false,
  modeBarButtonsToRemove: ['select2d', 'lasso2d', 'resetCameraDefault3d'],
  toImageButtonOptions: { filename: 'finished-jobs' },
};

export function detectWebGl(): boolean {
  const context = document.createElement('canvas').getContext('webgl');
  context?.getExtension('WEBGL_lose_context')?.loseContext();
  return context !== null;
}

/** Draws figures into one element, and says which job is under the pointer. */
export class Plot {
  readonly #node: HTMLElement;
  readonly #onHover: (row: number | undefined) => void;

  constructor(node: HTMLElement, onHover: (row: number | undefined) => void) {
    this.#node = node;
    this.#onHover = onHover;
    // The legend and the status line take room from the plot without the window changing size.
    new ResizeObserver(() => {
      if (node.hasChildNodes()) Plotly.Plots.resize(node);
    }).observe(node);
  }

  /** The reader's zoom and camera are kept for as long as `view` stays the same. */
  async draw({ data, layout }: Figure, view: string): Promise<void> {
    const graph = await Plotly.react(this.#node, data, { ...layout, autosize: true, uirevision: view }, CONFIG);
    graph.removeAllListeners('plotly_hover');
    graph.removeAllListeners('plotly_unhover');
    graph.on('plotly_hover', ({ points }) => {
      const row = points[0]?.customdata;
      this.#onHover(typeof row === 'number' ? row : undefined);
    });
    graph.on('plotly_unhover', () => this.#onHover(undefined));
  }

  clear(): void {
    Plotly.purge(this.#node);
  }
}
