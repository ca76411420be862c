import type { CommandName, RunCommand } from './command.js';
import type { JobFilter } from './filter.js';
import { matchingLines } from './lines.js';

const QUESTIONS: Record<keyof JobFilter, readonly [CommandName, args: string[], line: RegExp]> = {
  partitions: ['scontrol', ['--all', '--oneliner', 'show', 'partition'], /^PartitionName=(\S+)/],
  accounts: ['sacctmgr', ['-np', 'show', 'account', 'format=Account'], /^(.+)\|$/],
  users: ['sacctmgr', ['-np', 'show', 'user', 'format=User'], /^(.+)\|$/],
};

/** The partitions, accounts or users that Slurm shows to the caller. */
export async function readNames(run: RunCommand, kind: keyof JobFilter, signal: AbortSignal): Promise<string[]> {
  const [command, args, line] = QUESTIONS[kind];
  return (await run(command, args, matchingLines(command, line), signal)).flat();
}

/** Each node's short host name, by the node's name. */
export async function readHostNames(run: RunCommand, signal: AbortSignal): Promise<Map<string, string>> {
  const parser = matchingLines('scontrol', /^NodeName=(\S+) .*?\bNodeHostName=([^\s.]+)/);
  const nodes = await run('scontrol', ['--all', '--oneliner', 'show', 'nodes'], parser, signal);
  return new Map(nodes.map(([node = '', host = '']) => [node, host]));
}
