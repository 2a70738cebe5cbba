import type { Command } from 'commander';
import { commandGroup, type ConnectionOptions, withGateway, withTenant } from '../options.ts';
import type { EvalMemoryOptions } from './eval-memory.ts';

const load = () => import('./user-data.ts');

export function addMemoryCommands(program: Command): void {
  commandGroup(program, 'eval')
    .command('memory <folder>')
    .description('measure recall on memories.jsonl and queries.jsonl')
    .option('--json', 'print the figures as JSON')
    .action(async (folder: string, options: EvalMemoryOptions) =>
      (await import('./eval-memory.ts')).evalMemory(folder, options),
    );

  const user = program.command('user').description('export or erase what is held about a user');
  withGateway(withTenant(user.command('export <user>')))
    .description('print all that every service holds about the user, as JSON')
    .action(async (id: string, options: ConnectionOptions) => (await load()).exportUser(id, options));
  withGateway(withTenant(user.command('erase <user>')))
    .description("delete the user's memories and blank their requests, for good")
    .requiredOption('--yes', 'confirm, since it cannot be undone')
    .action(async (id: string, options: ConnectionOptions) => (await load()).eraseUser(id, options));
}
