// Runs in the daemon. On SIGUSR2 it prints the longest that its event loop has stood still.

import { monitorEventLoopDelay } from 'node:perf_hooks';

const delays = monitorEventLoopDelay({ resolution: 5 });
// The first signal starts the watch, since loading the program is one long stall that no scrape can meet.
process.on('SIGUSR2', () => delays.enable() || console.log(delays.max / 1e6));
