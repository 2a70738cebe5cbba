import type { Command } from 'commander';

export function addWorkspaceCommands(program: Command): void {
  program
    .command('init <folder>')
    .description('make a small working workspace')
    .action(async (folder: string) => (await import('./init.ts')).init(folder));

  program
    .command('check <workspace>')
    .description('list every mistake in a workspace, with file and line')
    .action(async (workspace: string) => (await import('./check.ts')).check(workspace));

  program
    .command('schemas <folder>')
    .description('write the JSON Schemas of the events and the workspace files')
    .action(async (folder: string) => (await import('./schemas.ts')).writeSchemas(folder));
}
