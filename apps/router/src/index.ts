import { defineService } from '@reach/service';
import { asks } from './asks/index.ts';
import { calls } from './calls/index.ts';
import { intake } from './intake/index.ts';
import { pacing } from './pacing/index.ts';
import { runs } from './runs/index.ts';
import { search } from './search/index.ts';
import { trails } from './trails/index.ts';

export * from './search/index.ts';

class RouterModule {}

export const router = defineService(RouterModule, [asks, calls, intake, pacing, runs, search, trails]);
