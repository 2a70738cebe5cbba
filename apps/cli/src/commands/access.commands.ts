import { type Command, Option } from 'commander';
import {
  type ConnectionOptions,
  DEFAULT_DATA,
  parseDurationMs,
  withGateway,
  withIdentity,
  withTenant,
} from '../options.ts';

export type Options<More = object> = ConnectionOptions & { json?: boolean } & More;

const approvals = () => import('./approvals.ts');
const audit = () => import('./audit.ts');
const access = () => import('./access.ts');

const withJson = (command: Command) => command.option('--json', "print the gateway's answer as it is");

function addApprovalCommands(program: Command): void {
  const group = program.command('approvals').description('list and decide the calls that wait for a person');
  const command = (usage: string, description: string, isDefault = false) =>
    withJson(withGateway(withIdentity(group.command(usage, { isDefault }).description(description))));

  command('list', 'list them, newest first', true)
    .addOption(
      new Option('--state <state>')
        .choices(['pending', 'approved', 'denied', 'cancelled', 'expired', 'all'])
        .default('pending'),
    )
    .action(async (options: Options<{ state: string }>) => (await approvals()).list(options));

  command('show <approval-id>', 'show exactly what would run').action(async (id: string, options: Options) =>
    (await approvals()).show(id, options),
  );

  for (const decision of ['approve', 'deny'] as const) {
    command(`${decision} <approval-id>`, `${decision} one, as the user that the token names`)
      .option('--note <text>', decision === 'deny' ? 'for the audit and the agent' : 'for the audit')
      .action(async (id: string, options: Options<{ note?: string }>) =>
        (await approvals()).decide(id, decision, options),
      );
  }
}

export function addAccessCommands(program: Command): void {
  const command = (usage: string, description: string, parent = program, isDefault = false) =>
    withJson(withGateway(withTenant(parent.command(usage, { isDefault }).description(description))));

  addApprovalCommands(program);

  command('audit', 'search the audit, newest first')
    .option('--agent <name>')
    .option('--user <id>')
    .option('--tool <name>')
    .option('--resource <resource>', 'such as order/A-000017')
    .option('--status <status>')
    .addOption(new Option('--kind <kind>').choices(['call', 'resolution', 'approval', 'admin']))
    .option('--since <time>', 'an ISO 8601 date or time')
    .option('--until <time>')
    .option('--limit <count>', 'up to 500', '50')
    .option('--cursor <cursor>', 'where the page before ended')
    .action(async (options: Options) => (await audit()).search(options));

  command('explain <request-id>', 'print all that happened to a request')
    .option('--agent <name>', 'the agent that made it, if several have used the id')
    .action(async (id: string, options: Options) => (await audit()).explain(id, options));

  command('usage', 'show how much of its quotas and budgets the tenant, or one of its callers, has used')
    .option('--agent <name>')
    .option('--user <id>')
    .option('--session <id>')
    .action(async (options: Options<{ session?: string }>) => (await access()).usage(options));

  const stops = program.command('stops').description('list and reset stop-losses');
  command('list', 'list those in force', stops, true).action(async (options: Options) =>
    (await access()).listStops(options),
  );
  command('reset <agent>', "end an agent's stop-losses", stops)
    .option('--user <id>', "only this user's")
    .option('--domain <name>', 'only in this domain')
    .action(async (agent: string, options: Options<{ domain?: string }>) =>
      (await access()).resetStops(agent, options),
    );

  const revoke = program.command('revoke').description('make tokens invalid before they expire');
  const targets = {
    'token <token>': 'one token',
    'user <id>': 'every token issued so far for a user',
    'agent <name>': 'every token issued so far to an agent',
  };
  for (const [usage, description] of Object.entries(targets)) {
    command(usage, description, revoke)
      .option('--reason <text>', 'for the audit')
      .action(async (subject: string, options: Options<{ reason?: string }>, self: Command) =>
        (await access()).revoke(self.name(), subject, options),
      );
  }

  program
    .command('rotate-key')
    .description('sign tokens with a new key, and retire the earlier ones')
    .option('--data <folder>', `the data folder of reach dev (default: ${DEFAULT_DATA})`)
    .addOption(
      new Option('--overlap <time>', 'how long their tokens still work')
        .argParser(parseDurationMs)
        .default(86_400_000, '24h'),
    )
    .action(async (options: { data?: string; overlap: number }) => (await access()).rotateKey(options));
}
