import type { Partition, Reservation } from '../model/cluster.js';
import type { RunCommand } from './command.js';
import { matchingLines } from './lines.js';
import { optionalText, parseSlurmDuration } from './values.js';

export async function readPartitions(run: RunCommand, signal: AbortSignal): Promise<Partition[]> {
  const parser = matchingLines('scontrol', /^PartitionName=(\S+) .*?\bMaxTime=(\S+) .*?\bState=(\S+)/);
  const rows = await run('scontrol', ['--all', '--oneliner', 'show', 'partition'], parser, signal);
  return rows.map(([name = '', maxTime = '', state = '']) => ({
    name,
    state: state.toLowerCase(),
    maxTime: parseSlurmDuration(maxTime),
  }));
}

export async function readReservations(run: RunCommand, signal: AbortSignal): Promise<Reservation[]> {
  const parser = matchingLines('scontrol', /^ReservationName=(.+?) StartTime=(\d+) EndTime=(\d+) .*?\bNodes=(\S*)/);
  const rows = await run('scontrol', ['--oneliner', 'show', 'reservation'], parser, signal);
  return rows.map(([name = '', start, end, nodes = '']) => ({
    name,
    startTime: Number(start),
    endTime: Number(end),
    nodeList: optionalText(nodes),
  }));
}
