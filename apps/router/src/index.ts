import { defineService } from '@reach/service';
import { calls } from './calls/index.ts';
import { intake } from './intake/index.ts';
import { pacing } from './pacing/index.ts';
import { search } from './search/index.ts';

export * from './search/index.ts';

class RouterModule {}

export const router = defineService(RouterModule, [calls, intake, pacing, search]);
