import type { Feature } from '@reach/service';
import { DueRuns } from './due-runs.ts';
import { HeldRuns } from './held-runs.ts';
import { RunPublisher } from './run-publisher.ts';
import { RunStarter } from './run-starter.ts';
import { runsSchema } from './run.schema.ts';
import { RunStore } from './run.store.ts';
import { Runner } from './runner.ts';
import { RunsHandler } from './runs.handler.ts';

export const runs: Feature = {
  controllers: [RunsHandler],
  providers: [DueRuns, HeldRuns, Runner, RunPublisher, RunStarter, RunStore],
  schemas: [runsSchema],
};
