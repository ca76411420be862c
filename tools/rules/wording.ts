/** The name is its owner's text. Quoting keeps it on one line, so that it cannot pose as part of the message. */
export const THE_JOB = 'Job {{ $labels.job_id }} ({{ $labels.name | printf "%q" }})';

/** Whole seconds in their two largest units, as the terminal shows them: `3h 10m`. */
export function duration(seconds: string): string {
  return `{{ ${seconds} | humanizeDuration | reReplaceAll "^([^ ]+ [^ ]+) .*" "$1" | reReplaceAll " 0[hms]$" "" }}`;
}

export function bytes(amount: string): string {
  return `{{ ${amount} | humanize1024 | reReplaceAll "([.][0-9])[0-9]*" "$1" | reReplaceAll "([.]0)?([a-zA-Z]i)$" " $2" }}B`;
}

export function percent(ratio: string): string {
  return `{{ ${ratio} | humanizePercentage | reReplaceAll "[.][0-9]*" "" }}`;
}

export function either(condition: string, then: string, otherwise: string): string {
  return `{{ if ${condition} }}${then}{{ else }}${otherwise}{{ end }}`;
}

/** A template knows no zone but UTC: `2026-03-01 14:05 UTC`. */
export function moment(timestamp: string): string {
  return `{{ ${timestamp} | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}`;
}

/** The exporter's line to paste. It must end the text, since it may end in a comment. */
const ADVICE = 'Advice: {{ $labels.advice }}';

export function adviceOr(otherwise: string): string {
  return either('$labels.advice', ADVICE, otherwise);
}

export const AND_ADVICE = `{{ if $labels.advice }} ${ADVICE}{{ end }}`;
