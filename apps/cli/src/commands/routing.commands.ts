import type { Command } from 'commander';
import { collect, commandGroup } from '../options.ts';
import type { RoutingOptions } from './eval-routing.ts';

export function addRoutingCommands(program: Command): void {
  commandGroup(program, 'eval')
    .command('routing <queries>')
    .description('measure tool search on a file of labelled queries, or a folder that holds queries.jsonl')
    .option(
      '--catalog <path>',
      'a workspace or a .jsonl file of tools; repeat to compare (default: tools.jsonl beside the queries)',
      collect,
    )
    .option('--tenant <id>', 'the tenant, if the workspace has several')
    .option(
      '--model <name>',
      'an embedding model, or none; repeat to compare (default: REACH_EMBEDDING_MODEL)',
      collect,
    )
    .option('--json', 'print the figures as JSON')
    .action(async (queries: string, options: RoutingOptions) =>
      (await import('./eval-routing.ts')).evalRouting(queries, options),
    );
}
