import { type Command, Option } from 'commander';
import { collect, commandGroup, withGateway, withTenant } from '../options.ts';
import type { DoctorOptions } from './doctor.ts';
import type { UpstreamOptions } from './import-upstream.ts';

export function addAdapterCommands(program: Command): void {
  const importer = (name: string, description: string) =>
    commandGroup(program, 'import')
      .command(`${name} <url>`)
      .description(description)
      .requiredOption('--backend <name>', 'the name of this server in backends.yaml')
      .requiredOption('--out <folder>', 'the tools folder')
      .addOption(new Option('--bearer <token>', 'a token for the server').env('REACH_IMPORT_TOKEN'))
      .option('--header <line>', 'a header for the server, as "Name: value"; repeat for more', collect)
      .option('--update', 'adopt what has changed, keeping your edits');

  importer('mcp', "one manifest for each of an MCP server's tools").action(
    async (url: string, options: UpstreamOptions) => (await import('./import-mcp.ts')).importMcp(url, options),
  );

  importer('functions', 'one manifest for each tool that serveTools serves').action(
    async (url: string, options: UpstreamOptions) =>
      (await import('./import-upstream.ts')).importFunctions(url, options),
  );

  withGateway(withTenant(program.command('doctor [tool...]')))
    .description('find out whether each tool can be reached and used, and answers as its schema says')
    .option('--no-call', 'call no tool, not even a read')
    .option('--json', 'print the report as JSON')
    .action(async (tools: string[], options: DoctorOptions) => (await import('./doctor.ts')).doctor(tools, options));
}
