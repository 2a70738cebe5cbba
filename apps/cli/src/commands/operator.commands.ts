import { Argument, type Command } from 'commander';
import { type ConnectionOptions, withGateway, withTenant } from '../options.ts';

const load = () => import('./operator.ts');
const kind = () => new Argument('<kind>').choices(['tool', 'backend', 'agent']);

export function addOperatorCommands(program: Command): void {
  const command = (name: string, description: string) =>
    withGateway(withTenant(program.command(name).description(description)));

  command('disable', 'turn a tool, backend or agent off everywhere')
    .addArgument(kind())
    .argument('<name>')
    .option('--reason <text>', 'for other operators')
    .action(async (what: string, name: string, options: ConnectionOptions & { reason?: string }) =>
      (await load()).disable(what, name, options),
    );

  command('enable', 'turn it on again')
    .addArgument(kind())
    .argument('<name>')
    .action(async (what: string, name: string, options: ConnectionOptions) =>
      (await load()).enable(what, name, options),
    );

  command('status', 'show lag, outages, unknown writes, approvals, stop-losses and quotas').action(
    async (options: ConnectionOptions) => (await import('./status.ts')).status(options),
  );

  command('resolve', 'record what became of a write that ended unknown')
    .argument('<request-id>')
    .addArgument(new Argument('<status>').choices(['succeeded', 'failed']))
    .requiredOption('--agent <name>', 'the agent that made the request')
    .option('--note <text>', 'how you know')
    .action(async (id: string, status: string, options: ConnectionOptions & { note?: string }) =>
      (await load()).resolve(id, status, options),
    );
}
