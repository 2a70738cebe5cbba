import type { Feature } from '@reach/service';
import { Meter } from './meter.ts';
import { Reserves } from './reserves.ts';
import { tallySchema } from './tally.schema.ts';
import { TallyStore } from './tally.store.ts';
import { UsageHandler } from './usage.handler.ts';

export const quotas: Feature = {
  controllers: [UsageHandler],
  providers: [Meter, Reserves, TallyStore],
  schemas: [tallySchema],
};
