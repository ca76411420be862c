import { type Logger, pino } from 'pino';

export type { Logger };

export async function createLogger(level: string, format: 'json' | 'pretty' | undefined): Promise<Logger> {
  const options = { level, base: null, formatters: { level: (label: string) => ({ level: label }) } };
  if ((format ?? (process.stderr.isTTY ? 'pretty' : 'json')) === 'json') {
    return pino({ ...options, timestamp: pino.stdTimeFunctions.isoTime }, pino.destination({ fd: 2, sync: true }));
  }
  const { default: pretty } = await import('pino-pretty');
  const colorize = process.stderr.isTTY === true && !process.env.NO_COLOR;
  return pino(options, pretty({ destination: 2, sync: true, singleLine: true, colorize }));
}

const REMEMBERED_KEYS = 1000;
const LINES_PER_HOUR = 10;

/**
 * Names each bad input once. Each message also has an hourly allowance,
 * so that ten thousand jobs with one fault do not write ten thousand lines.
 */
export class WarningLog {
  readonly #log: Logger;
  readonly #topics = new Map<string, { seen: Set<string>; lines: number; since: number }>();

  constructor(log: Logger) {
    this.#log = log;
  }

  warn(key: string, fields: object, message: string): void {
    const now = performance.now();
    const topic = this.#topics.get(message) ?? { seen: new Set<string>(), lines: 0, since: now };
    this.#topics.set(message, topic);
    if (now - topic.since > 3_600_000) Object.assign(topic, { lines: 0, since: now });
    if (topic.lines >= LINES_PER_HOUR || topic.seen.has(key)) return;
    if (topic.seen.size >= REMEMBERED_KEYS) topic.seen.clear();
    topic.seen.add(key);
    const last = ++topic.lines === LINES_PER_HOUR;
    this.#log.warn(last ? { ...fields, note: 'more of these are not logged for an hour' } : fields, message);
  }
}
