import { defineProgram, onlyOne, sum } from '../format.js';

interface State {
  /** The events of each `/run/beamOn` in the macro. */
  runs?: readonly number[];
  /** The same command, as the log echoes it under `/control/verbose`. */
  echo?: number;
  run?: number;
  event?: number;
  hasGap?: boolean;
}

const MOST_RUNS = 100;

/** Undefined where the macro loops, or takes a number from an alias. */
function runsOf(macro: string): number[] | undefined {
  const commands = [...macro.matchAll(/^[ \t]{0,20}\/run\/beamOn(?:[ \t]{1,40}([^\s#]{1,20}))?/gm)];
  // A run of no events gets no number.
  const runs = commands.map((match) => Number(match[1] ?? 1)).filter((events) => events !== 0);
  const loops = /^[ \t]{0,20}\/control\/(?:loop|foreach)/m.test(macro);
  return loops || runs.length > MOST_RUNS || runs.some(Number.isNaN) ? undefined : runs;
}

/** The lines of `/run/printProgress`. Runs and events count from 0, and worker threads print theirs out of order. */
export const geant4 = defineProgram<State>({
  name: 'geant4',
  recognises: /^ ?Geant4 version Name|--> Event \d{1,12} starts/,
  inputs(files) {
    const macros = files.siblings(/\.(?:mac|in|g4mac)$/).map(runsOf);
    return { runs: onlyOne(macros.filter((runs) => runs?.length !== 0)) };
  },
  rules: [
    [/^\/run\/beamOn {1,20}(\d{1,12})\s{0,9}$/, (state, echo) => ({ ...state, echo })],
    [
      /^(?:G4WT\d{1,4} > )?### Run (\d{1,9}) start/,
      (state, run) => ({ ...state, run, event: run === state.run ? state.event : undefined, hasGap: false }),
    ],
    [
      /^(?:G4WT\d{1,4} > )?--> Event (\d{1,12}) starts/,
      (state, event) => ({ ...state, event: Math.max(event, state.event ?? 0) }),
    ],
  ],
  afterGap: (state) => ({ ...state, hasGap: true }),
  position({ runs, echo, run = 0, event, hasGap }) {
    if (event === undefined && run === 0) return undefined;
    const planned = runs?.[run];
    if (!runs || planned === undefined || (echo ?? planned) !== planned) {
      return run === 0 ? { done: event, total: echo, covers: 'unsure' } : undefined;
    }
    if ((hasGap && run < runs.length - 1) || (event ?? 0) > planned) return undefined;
    return { done: sum(runs.slice(0, run)) + (event ?? 0), total: sum(runs), covers: 'job' };
  },
});
