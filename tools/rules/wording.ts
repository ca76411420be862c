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
