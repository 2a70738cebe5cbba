import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addOperatorCommands } from './commands/operator.commands.ts';
import { addRequestCommands } from './commands/request.commands.ts';
import { addRunCommands } from './commands/run.commands.ts';
import { addWorkspaceCommands } from './commands/workspace.commands.ts';

/** Each command imports its code when it runs, so that the others, and --help, don't pay for it. */
export async function run(): Promise<void> {
  const program = new Command('reach')
    .description(manifest.description)
    .version(manifest.version)
    .showSuggestionAfterError();
  for (const addCommands of [addRunCommands, addWorkspaceCommands, addRequestCommands, addOperatorCommands])
    addCommands(program);
  try {
    await program.parseAsync();
  } catch (error) {
    const { message, stack } = error as Error;
    console.error(`reach: ${process.env.REACH_LOG_LEVEL === 'debug' ? stack : message}`);
    // Whatever had started by then must not keep the process alive.
    process.exit(1);
  }
}
