import type { Data } from 'plotly.js-dist-min';
import { axisLayout, baseLayout, countPoints, type Figure, markerColour, type Scene } from './figure.js';
import { type Axis, coordinates } from './scale.js';

const CROWDED = 10_000;
/** x, y and z of the eye, of the centre, and of what is up. */
export const FIRST_CAMERA = [-1.9, 1.05, 0.7, 0, 0, -0.2, 0, 0, 1];

/** In 3D, Plotly labels the ticks between powers of ten with a bare digit, so that 20 reads as 2. */
function logTicks({ low, high, unit }: Axis): { tickvals: number[]; ticktext: string[] } {
  const first = Math.floor(Math.log10(low / unit.size));
  const decades = Math.ceil(Math.log10(high / unit.size)) - first + 1;
  const steps = high / low < 5 ? [1, 1.5, 2, 3, 4, 5, 7] : [1, 2, 5];
  const tickvals = Array.from({ length: decades }, (_, index) => first + index).flatMap((power) =>
    (high / low > 300 ? [1] : steps).map((step) => Number(`${step}e${power}`)),
  );
  return { tickvals, ticktext: tickvals.map(String) };
}

function sceneAxis(axis: Axis): ReturnType<typeof axisLayout> & { showspikes: boolean } {
  return { ...(axis.isLog && logTicks(axis)), ...axisLayout(axis), showspikes: false };
}

export function figure3d(scene: Scene, z: Axis, camera: readonly number[] = FIRST_CAMERA): Figure {
  const [eye, center, up] = [0, 3, 6].map((at) => ({ x: camera[at], y: camera[at + 1], z: camera[at + 2] }));
  const size = countPoints(scene) < CROWDED ? 3 : 2;
  const data = scene.groups.map(
    (group): Data => ({
      type: 'scatter3d',
      mode: 'markers',
      x: coordinates(scene.x, group.rows),
      y: coordinates(scene.y, group.rows),
      z: coordinates(z, group.rows),
      customdata: [...group.rows],
      hoverinfo: 'none',
      marker: { ...markerColour(scene, group), size },
    }),
  );
  return {
    data,
    layout: {
      ...baseLayout(scene),
      margin: { l: 0, r: 0, t: 0, b: 0 },
      scene: {
        xaxis: sceneAxis(scene.x),
        yaxis: sceneAxis(scene.y),
        zaxis: sceneAxis(z),
        aspectmode: 'manual',
        aspectratio: { x: 1.3, y: 1.3, z: 0.9 },
        camera: { eye, center, up },
      },
    },
  };
}
