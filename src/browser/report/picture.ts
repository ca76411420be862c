import { element } from '../dom.js';
import { themeColour } from './figure.js';
import type { Group } from './groups.js';
import type { Plot } from './plot.js';
import { formatCount } from './units.js';

const SCALE = 2;
const [MARGIN, LINE, SWATCH] = [12, 22, 18];
const FONT = '13px system-ui, sans-serif';
const LONGEST_LABEL = 60;

function legendLine({ label, rows }: Group): string {
  const characters = Array.from(label);
  const half = LONGEST_LABEL / 2;
  const short = `${characters.slice(0, half).join('')}…${characters.slice(-half).join('')}`;
  return `${characters.length > LONGEST_LABEL ? short : label} (${formatCount(rows.length)})`;
}

/** Saves the plot with its legend and a caption. They are painted here, as Plotly would read names as markup. */
export async function savePicture(plot: Plot, legend: readonly Group[], caption: readonly string[]): Promise<void> {
  const image = element('img', { src: await plot.picture(SCALE) });
  await image.decode();
  const canvas = element('canvas');
  const pen = canvas.getContext('2d');
  if (!pen) throw new Error('this browser has no canvas');
  pen.font = FONT;
  const widest = (lines: readonly string[]): number => Math.max(0, ...lines.map((line) => pen.measureText(line).width));
  const [plotWidth, plotHeight] = [image.width / SCALE, image.height / SCALE];
  const legendWidth = legend.length > 0 ? SWATCH + widest(legend.map(legendLine)) + MARGIN : 0;
  const width = Math.max(plotWidth + legendWidth, Math.min(widest(caption), 1600) + MARGIN) + MARGIN;
  canvas.width = width * SCALE;
  canvas.height = (plotHeight + caption.length * LINE + MARGIN) * SCALE;

  pen.fillStyle = themeColour('page');
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0);
  pen.scale(SCALE, SCALE);
  pen.font = FONT;
  for (const [index, group] of legend.entries()) {
    const [x, y] = [plotWidth + MARGIN, (index + 2) * LINE];
    pen.fillStyle = group.colour;
    pen.fillRect(x, y - 10, 11, 11);
    pen.fillStyle = themeColour('text');
    pen.fillText(legendLine(group), x + SWATCH, y);
  }
  pen.fillStyle = themeColour('muted');
  for (const [index, line] of caption.entries()) {
    pen.fillText(line, MARGIN, plotHeight + (index + 1) * LINE, width - 2 * MARGIN);
  }
  element('a', { href: canvas.toDataURL(), download: 'finished-jobs.png' }).click();
}
