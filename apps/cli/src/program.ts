import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addAccessCommands } from './commands/access.commands.ts';
import { addAdapterCommands } from './commands/adapter.commands.ts';
import { addAskCommands } from './commands/ask.commands.ts';
import { addCatalogCommands } from './commands/catalog.commands.ts';
import { addClientCommands } from './commands/client.commands.ts';
import { addDeliveryCommands } from './commands/delivery.commands.ts';
import { addMemoryCommands } from './commands/memory.commands.ts';
import { addOperatorCommands } from './commands/operator.commands.ts';
import { addRequestCommands } from './commands/request.commands.ts';
import { addRoutingCommands } from './commands/routing.commands.ts';
import { addRunCommands } from './commands/run.commands.ts';
import { addWorkspaceCommands } from './commands/workspace.commands.ts';

const COMMANDS = [
  addRunCommands,
  addWorkspaceCommands,
  addCatalogCommands,
  addAdapterCommands,
  addRequestCommands,
  addAskCommands,
  addClientCommands,
  addAccessCommands,
  addOperatorCommands,
  addRoutingCommands,
  addMemoryCommands,
  addDeliveryCommands,
];

/** Each command imports its code when it runs, so that the others, and --help, don't pay for it. */
export async function run(): Promise<void> {
  const program = new Command('reach')
    .description(manifest.description)
    .version(manifest.version)
    .showSuggestionAfterError();
  for (const addCommands of COMMANDS) addCommands(program);
  try {
    await program.parseAsync();
  } catch (error) {
    const { message, stack } = error as Error;
    console.error(`reach: ${process.env.REACH_LOG_LEVEL === 'debug' ? stack : message}`);
    // Whatever had started by then must not keep the process alive.
    process.exit(1);
  }
}
