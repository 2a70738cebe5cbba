import { type Command, Option } from 'commander';
import { restartWithSizedHeap } from '../heap.ts';
import { DEFAULT_DATA, portOption } from '../options.ts';
import { environmentOption } from './catalog.commands.ts';
import { addKafkaCommands } from './kafka.commands.ts';
import type { DevOptions } from './dev.ts';
import type { ServeOptions } from './serve.ts';

export function addRunCommands(program: Command): void {
  program
    .command('demo')
    .description('run the refund desk example from start to finish')
    .action(async () => {
      process.env.REACH_LOG_LEVEL ??= 'error';
      await (await import('../demo/demo.ts')).demo();
    });

  program
    .command('dev <workspace>')
    .description('run everything in one process on loopback, and reload when the workspace changes')
    .addOption(portOption())
    .option('--data <folder>', 'where the database and the key are kept', DEFAULT_DATA)
    .addOption(environmentOption('the environment to run the workspace in'))
    .option('--mock', "answer from the manifests' schemas instead of calling backends")
    .action(async (workspace: string, options: DevOptions) => (await import('./dev.ts')).dev(workspace, options));

  program
    .command('serve <service...>')
    .description('run services, or "all", on Kafka, PostgreSQL and Redis')
    .addOption(portOption())
    .addOption(new Option('--host <address>', 'the address to listen on').env('REACH_HOST').default('127.0.0.1'))
    .addOption(new Option('--workspace <folder>', 'publish this workspace at start').env('REACH_WORKSPACE'))
    .addOption(environmentOption('the environment that this installation is'))
    .action(async (services: string[], options: ServeOptions) => {
      restartWithSizedHeap(services.length === 1 && services[0] !== 'all');
      await (await import('./serve.ts')).serve(services, options);
    });

  program
    .command('migrate')
    .description('bring the database at REACH_DATABASE_URL up to date, and exit')
    .action(async () => (await import('./migrate.ts')).migrate());

  addKafkaCommands(program);
}
