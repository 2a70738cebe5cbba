import { Argument, type Command, Option } from 'commander';
import { withGateway, withIdentity } from '../options.ts';
import type { BridgeOptions } from './mcp.ts';
import type { TypesOptions } from './types.ts';

export function addClientCommands(program: Command): void {
  withGateway(withIdentity(program.command('mcp')))
    .description('serve MCP on standard input and output, for a desktop client')
    .option('--session <id>', 'the session of every call')
    .action(async (options: BridgeOptions) => (await import('./mcp.ts')).bridge(options));

  program
    .command('types <workspace>')
    .description("print TypeScript types of a tenant's tools, for the client")
    .addOption(new Option('--tenant <id>', 'the tenant, if there are several').env('REACH_TENANT'))
    .option('--out <file>', 'write them to this file instead')
    .action(async (workspace: string, options: TypesOptions) => (await import('./types.ts')).types(workspace, options));

  program
    .command('api')
    .description('print the description of the HTTP API, or of the Kafka topics')
    .addArgument(new Argument('<document>').choices(['openapi', 'asyncapi']))
    .action(async (name: 'openapi' | 'asyncapi') => {
      console.log(JSON.stringify((await import('@reach/client/documents'))[name](), undefined, 2));
    });
}
