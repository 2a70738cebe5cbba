import type { Command } from 'commander';
import { DEFAULT_DATA } from '../options.ts';
import type { CheckOptions } from './check.ts';

export function addWorkspaceCommands(program: Command): void {
  program
    .command('init <folder>')
    .description('make a small working workspace')
    .action(async (folder: string) => (await import('./init.ts')).init(folder));

  program
    .command('check <workspace>')
    .description('list every mistake in a workspace, with file and line')
    .option('--env <name>', 'check only this environment')
    .option('--against <workspace>', "hold the tools' versions to an earlier copy of the workspace")
    .option('--data <folder>', 'the data folder of reach dev, to look for secrets in', DEFAULT_DATA)
    .action(async (workspace: string, options: CheckOptions) => (await import('./check.ts')).check(workspace, options));

  program
    .command('reference <workspace>')
    .description('write a Markdown page for each tool')
    .requiredOption('--out <folder>', 'where to write them')
    .option('--tenant <id>', 'only this tenant')
    .action(async (workspace: string, options: { out: string; tenant?: string }) =>
      (await import('./reference.ts')).writeReference(workspace, options),
    );

  program
    .command('schemas <folder>')
    .description('write the JSON Schemas of the events and the workspace files')
    .action(async (folder: string) => (await import('./schemas.ts')).writeSchemas(folder));
}
