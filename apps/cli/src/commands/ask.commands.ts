import type { Command } from 'commander';
import { type ConnectionOptions, withGateway, withIdentity, withTenant } from '../options.ts';
import type { AskOptions } from './ask.ts';

export function addAskCommands(program: Command): void {
  withGateway(withIdentity(program.command('ask <text...>')))
    .description('say what you want in a sentence, and print the result')
    .option('--id <id>', 'the request id')
    .option('--session <id>', 'the session, in which a question can be answered')
    .option('--dry', 'print how the ask would begin, and call nothing')
    .action(async (words: string[], options: AskOptions) => (await import('./ask.ts')).ask(words.join(' '), options));

  withGateway(withIdentity(program.command('trail <id>')))
    .description("print an ask's or a flow's candidates, decisions and steps")
    .action(async (id: string, options: ConnectionOptions) => (await import('./ask.ts')).printTrail(id, options));

  const routes = program.command('routes').description('learn from the routes that people confirmed or corrected');
  withGateway(withTenant(routes.command('export')))
    .description('print them as JSON Lines, for reach eval routing')
    .action(async (options: ConnectionOptions) => (await import('./ask.ts')).exportRoutes(options));
  withGateway(withTenant(routes.command('suggest')))
    .description('print examples and keywords that they suggest, as YAML')
    .action(async (options: ConnectionOptions) => (await import('./ask.ts')).suggestRoutes(options));
}
