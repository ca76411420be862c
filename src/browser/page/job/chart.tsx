import type { VNode } from 'preact';
import { timeText } from '../../../listing/wording.js';

/** Seconds of running time, and a value. */
export type Point = readonly [number, number];

export interface Mark {
  /** A `series` is a line that ends in a dot, a `range` is an area, a `bound` is a dashed line, and `now` a thin one. */
  readonly kind: 'series' | 'range' | 'bound' | 'now';
  readonly points: readonly Point[];
  /** The legend holds the figures, so that nothing needs a pointer. */
  readonly label: string;
}

interface Props {
  readonly title: string;
  readonly marks: readonly Mark[];
  /** The far end of both axes. */
  readonly corner: Point;
  readonly valueText: (value: number) => string;
}

const TICKS = [0, 0.5, 1];

/** Shapes stretch with the box, while text and dots are placed in percent, so that they keep their size at any width. */
export function Chart({ title, marks, corner: [right, top], valueText }: Props): VNode {
  const place = ([seconds, value]: Point): Point => [(100 * seconds) / right, 100 - (100 * value) / top];
  const shape = ({ kind, points, label }: Mark): VNode => {
    const Shape = kind === 'range' ? 'polygon' : 'polyline';
    return <Shape key={label} class={kind} points={points.map(place).join(' ')} />;
  };
  const series = marks.find(({ kind }) => kind === 'series')?.points ?? [];
  const [unseen, last] = [series[0]?.[0] ?? 0, series.at(-1)];
  const dot = last && place(last);
  return (
    <figure>
      <svg role="img" aria-label={`${title} over running time`}>
        {TICKS.map((tick) => {
          const [x, y] = [`${100 * tick}%`, `${100 - 100 * tick}%`];
          return (
            <g key={tick}>
              <line class="grid" x1="0" x2="100%" y1={y} y2={y} />
              <text x="-8" y={y} dy="4" text-anchor="end">
                {valueText(tick * top)}
              </text>
              <text x={x} y="100%" dy="18" text-anchor={tick === 0 ? 'start' : tick === 1 ? 'end' : 'middle'}>
                {timeText(tick * right)}
              </text>
            </g>
          );
        })}
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          {marks.map(shape)}
        </svg>
        {dot && <circle cx={`${dot[0]}%`} cy={`${dot[1]}%`} r="4" />}
      </svg>
      <figcaption>
        {marks.map(({ kind, label }) => (
          <span key={label} class={kind}>
            {label}
          </span>
        ))}
        {unseen > right / 10 && <i class="muted">{`The exporter did not see the first ${timeText(unseen)}.`}</i>}
      </figcaption>
    </figure>
  );
}
