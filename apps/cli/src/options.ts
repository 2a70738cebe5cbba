import { type Command, InvalidArgumentError, Option } from 'commander';

export const DEFAULT_PORT = 8700;
export const DEFAULT_DATA = '.reach';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function parseDurationMs(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  if (!Number(amount)) throw new InvalidArgumentError('Give a number and a unit, such as 90s, 15m, 1h or 30d.');
  return Number(amount) * (UNIT_MS[unit] ?? 0);
}

export function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(text);
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const portOption = () =>
  new Option('--port <number>', 'the HTTP port; 0 takes a free one')
    .env('REACH_PORT')
    .argParser(parsePort)
    .default(DEFAULT_PORT);

/** Who a token is made for, and where the key to sign it is. */
export interface IdentityOptions {
  tenant?: string;
  agent?: string;
  user?: string;
  role?: string[];
  operator?: boolean;
  data?: string;
}

export interface ConnectionOptions extends IdentityOptions {
  url?: string;
  token?: string;
}

export const withTenant = (command: Command): Command =>
  command
    .addOption(new Option('--tenant <id>', 'the tenant').env('REACH_TENANT'))
    .option('--data <folder>', `the data folder of reach dev, whose key signs the token (default: ${DEFAULT_DATA})`);

export const withIdentity = (command: Command): Command =>
  withTenant(command)
    .addOption(new Option('--agent <name>', 'the agent').env('REACH_AGENT'))
    .option('--user <id>', 'the user that the agent acts for')
    .option('--role <name>', "one of that user's roles; repeat for more", collect);

export const withGateway = (command: Command): Command =>
  command
    .addOption(
      new Option('--url <url>', `the gateway (default: the running reach dev, or port ${DEFAULT_PORT})`).env(
        'REACH_URL',
      ),
    )
    .addOption(new Option('--token <token>', 'a token to use instead of signing one').env('REACH_TOKEN'));

const GROUPS = { import: 'turn a description of a system into manifests', eval: 'measure quality on labelled data' };

/** A command whose subcommands come from several files. */
export const commandGroup = (program: Command, name: keyof typeof GROUPS): Command =>
  program.commands.find((command) => command.name() === name) ?? program.command(name).description(GROUPS[name]);
