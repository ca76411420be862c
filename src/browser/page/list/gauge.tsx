import type { VNode } from 'preact';

interface Props {
  readonly label: string;
  readonly text: string;
  readonly value: number | null;
  readonly tone?: string | false;
  /** Drawn faintly behind the value. */
  readonly projected?: number | null;
}

export function Gauge({ label, text, value, tone, projected }: Props): VNode {
  if (value === null) return <div class="muted absent">{text || '–'}</div>;
  const [percent, faint] = [100 * Math.min(value, 1), 100 * Math.min(projected ?? 0, 1)];
  return (
    <>
      <div>{text}</div>
      <div
        class={`bar ${tone || ''}`}
        role="progressbar"
        aria-label={label}
        aria-valuenow={Math.round(percent)}
        style={{ '--value': `${percent}%`, '--projected': `${faint}%` }}
      />
    </>
  );
}
