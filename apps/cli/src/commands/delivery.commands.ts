import type { Command } from 'commander';
import { type ConnectionOptions, withGateway, withIdentity, withTenant } from '../options.ts';

const load = () => import('./notifications.ts');

export function addDeliveryCommands(program: Command): void {
  withGateway(withIdentity(program.command('inbox').description("show a person's latest notifications")))
    .option('--unread', 'only those that they have not read')
    .action(async (options: ConnectionOptions & { unread?: boolean }) => (await load()).inbox(options));

  withGateway(withTenant(program.command('rates').description('show how many notifications arrive and are read')))
    .option('--days <number>', 'how far to look back', '7')
    .action(async (options: ConnectionOptions & { days: string }) => (await load()).rates(options));
}
