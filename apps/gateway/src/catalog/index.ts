import type { Feature } from '@reach/service';
import { TokenGuard } from '../http/token.guard.ts';
import { CatalogController } from './catalog.controller.ts';
import { DraftsController } from './drafts.controller.ts';
import { LargeBodies } from './large-bodies.ts';
import { Publications } from './publications.ts';
import { RevisionRetention } from './retention.store.ts';
import { TrialsController } from './trials.controller.ts';

export const catalog: Feature = {
  controllers: [CatalogController, DraftsController, TrialsController],
  providers: [LargeBodies, Publications, RevisionRetention, TokenGuard],
};
