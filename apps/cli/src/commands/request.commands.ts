import { type Command, Option } from 'commander';
import { type IdentityOptions, parseDurationMs, withGateway, withIdentity } from '../options.ts';
import type { CallOptions } from './call.ts';

export function addRequestCommands(program: Command): void {
  withIdentity(program.command('token'))
    .description('print a token')
    .option('--operator', 'for the admin API instead of an agent')
    .addOption(new Option('--ttl <time>', 'how long it is valid').argParser(parseDurationMs).default(3_600_000, '1h'))
    .action(async (options: IdentityOptions & { ttl: number }) => {
      console.log(await (await import('../sign-token.ts')).signToken(options, options.ttl));
    });

  withGateway(withIdentity(program.command('call <tool> [arguments]')))
    .description('make one call, with its arguments as JSON, and print the result')
    .option('--id <id>', 'the request id')
    .option('--session <id>', 'the session')
    .option('--idempotency-key <key>', 'makes a repeat of this write a replay')
    .action(async (tool: string, args: string | undefined, options: CallOptions) =>
      (await import('./call.ts')).call(tool, args, options),
    );
}
