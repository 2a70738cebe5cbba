import { type Command, Option } from 'commander';
import { parseDurationMs } from '../options.ts';
import { environmentOption } from './catalog.commands.ts';
import type { DeadLetterOptions } from './dead-letters.ts';
import type { StrimziOptions } from './strimzi.ts';

const DAY_MS = parseDurationMs('1d');

export function addKafkaCommands(program: Command): void {
  program
    .command('strimzi [workspace]')
    .description("print Strimzi topics and users: the services' own, or those of a workspace's tenants")
    .option('--tenant <id>', 'only this tenant of the workspace')
    .option('--cluster <name>', "the Kafka resource's name", 'reach')
    .option('--namespace <name>', "the namespace that Strimzi's topic and user operators watch", 'agent-reach')
    .addOption(new Option('--prefix <prefix>', 'of topics and groups').env('REACH_TOPIC_PREFIX').default('reach'))
    .addOption(new Option('--partitions <number>', 'per topic').env('REACH_KAFKA_PARTITIONS').default('6'))
    .option('--replicas <number>', 'per partition', '3')
    .addOption(environmentOption('the environment to read the workspace for'))
    .action(async (workspace: string | undefined, options: StrimziOptions) =>
      (await import('./strimzi.ts')).strimzi(workspace, options),
    );

  const load = () => import('./dead-letters.ts');
  const group = program.command('dead-letters').description('list and replay the records that were set aside');
  const command = (name: string, description: string) =>
    group
      .command(name)
      .description(description)
      .option('--tenant <id>', "a tenant's requests")
      .addOption(new Option('--internal', 'the quarantine of events between services').conflicts('tenant'))
      .addOption(
        new Option('--since <duration>', 'how far to look back').argParser(parseDurationMs).default(DAY_MS, '1d'),
      )
      .option('--trace-id <id>', 'only the letter of this trace');
  command('list', 'print them as JSON lines, oldest first')
    .option('--reason <code>', 'only those with this reason')
    .action(async (options: DeadLetterOptions) => (await load()).listDeadLetters(options));
  command('replay', 'put their records on their topics again')
    .option('--reason <code>', 'only those with this reason', 'internal_error')
    .action(async (options: DeadLetterOptions) => (await load()).replayDeadLetters(options));
}
