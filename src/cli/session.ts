import { join } from 'node:path';
import { currentCaller } from '../config/scope.js';
import type { Config } from '../config/settings.js';
import { Telemetry } from '../prometheus/telemetry.js';
import type { CollectorContext } from '../runtime/collector.js';
import { prepareStateDirectory } from '../runtime/state-file.js';
import { Store } from '../runtime/store.js';
import { type CommandName, createCommandRunner, isOnPath } from '../slurm/command.js';
import { readSite } from '../slurm/site.js';
import { systemClock } from '../util/clock.js';
import { UserError } from '../util/errors.js';
import { createLogger, WarningLog } from '../util/log.js';

/** What every command starts from. */
export interface Session extends CollectorContext {
  close(): Promise<void>;
}

/** Start-up waits this long for the cluster's configuration, and goes on without it if Slurm is down. */
const SITE_PATIENCE_MS = 3000;

export function requireCommand(command: CommandName, config: Config): void {
  if (config.demo || isOnPath(command)) return;
  throw new UserError(
    `${command} is not on PATH; add Slurm's bin directory to it, or try --demo, which needs no Slurm`,
  );
}

/** A command other than the daemon reports through its own output, and only reads the state, which a daemon may own. */
export async function openSession(config: Config, stop: AbortSignal, role: 'daemon' | 'command'): Promise<Session> {
  const isDaemon = role === 'daemon';
  const log = await createLogger(
    isDaemon || config['log.level'] === 'debug' ? config['log.level'] : 'silent',
    config['log.format'],
  );
  // The simulated cluster keeps apart, so that trying the demo cannot cost a real exporter its state.
  const directory = config['state.dir'] && join(config['state.dir'], config.demo ? 'demo' : '');
  if (directory && isDaemon) await prepareStateDirectory(directory);
  const simulator = config.demo ? await import('../demo/start.js') : undefined;
  const demo = await simulator?.startDemo(await simulator.createDemo(config['demo.jobs']));
  const telemetry = new Telemetry();
  const store = new Store();
  const run = createCommandRunner({
    timeout: config['slurm.timeout'],
    prefix: demo?.commandPrefix,
    onOutcome: (command, outcome) => telemetry.commands.inc({ command, outcome }),
  });
  // It names SlurmUser, on which the scope depends. If this fails, the jobs collector tries again and says why.
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), SITE_PATIENCE_MS);
  const site = await readSite(run, AbortSignal.any([stop, patience.signal])).catch(() => undefined);
  clearTimeout(timer);
  store.update({ site });
  return {
    // The simulated users are not the caller, who would see an empty queue.
    config: demo ? { ...config, all: config.all ?? true } : config,
    caller: currentCaller(),
    store,
    state: directory ? { directory, readOnly: !isDaemon } : undefined,
    run,
    simulatedRecords: demo?.records,
    clock: systemClock,
    telemetry,
    log,
    warnings: new WarningLog(log),
    close: async () => demo?.stop(),
  };
}
