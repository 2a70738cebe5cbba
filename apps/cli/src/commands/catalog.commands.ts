import { type Command, InvalidArgumentError, Option } from 'commander';
import { collect, commandGroup, type ConnectionOptions, withGateway, withTenant } from '../options.ts';
import type { ApplyOptions, PublishOptions } from './apply.ts';
import type { OpenApiOptions } from './import-openapi.ts';

export const environmentOption = (description: string): Option =>
  new Option('--env <name>', description).env('REACH_ENVIRONMENT').argParser((name: string) => name || undefined);

function parseNumber(text: string): number {
  if (!/^#?[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a number that `reach revisions` lists.');
  return Number(text.replace('#', ''));
}

export function addCatalogCommands(program: Command): void {
  const load = () => import('./apply.ts');
  const command = (name: string, description: string) =>
    withGateway(withTenant(program.command(name).description(description)));
  const publishing = (name: string, description: string) =>
    command(name, description)
      .option('--dry-run', 'show what would change, and publish nothing')
      .option('--note <text>', 'for the history');

  publishing('apply <workspace>', 'show how a workspace differs from the running catalog, and publish it')
    .addOption(environmentOption('the environment to build it for'))
    .option('--prune', 'remove what was added through the API')
    .action(async (workspace: string, options: ApplyOptions) => (await load()).apply(workspace, options));

  publishing('rollback', 'make an earlier revision current again')
    .option('--to <number>', 'which; by default one step back', parseNumber)
    .action(async (options: PublishOptions & { to?: number }) => (await load()).rollback(options));

  command('revisions', "list a tenant's revisions, newest first").action(async (options: ConnectionOptions) =>
    (await load()).listRevisions(options),
  );

  commandGroup(program, 'import')
    .command('openapi <file>')
    .description('write a manifest for each operation of a Swagger 2.0 or OpenAPI 3 document')
    .requiredOption('--backend <name>', "the tools' backend, and the start of their names")
    .requiredOption('--out <folder>', "a tenant's tools folder, or a folder in it")
    .option('--match <path>', 'only the operations whose path starts with this')
    .option(
      '--omit <name>',
      "leave a parameter out, such as a token that the backend's auth gives; repeatable",
      collect,
    )
    .option('--server <url=backend>', 'the backend for operations that name this server; repeatable', collect)
    .option('--read-scope <scope>', 'the scope that reads need (default: <backend>.read)')
    .option('--write-scope <scope>', 'the scope that writes need (default: <backend>.write)')
    .option('--strict-output', "hold answers to the document's schemas")
    .option('--update', 'give manifests that exist the new schemas and binding, and raise their versions')
    .action(async (file: string, options: OpenApiOptions) =>
      (await import('./import-openapi.ts')).importOpenApiFile(file, options),
    );
}
