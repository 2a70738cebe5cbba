import type { Feature } from '@reach/service';
import { RunPrivacyHandler } from './privacy.handler.ts';
import { RouteStore } from './route.store.ts';
import { RoutesHandler } from './routes.handler.ts';
import { TrailStore } from './trail.store.ts';
import { TrailsHandler } from './trails.handler.ts';

export const trails: Feature = {
  controllers: [RoutesHandler, RunPrivacyHandler, TrailsHandler],
  providers: [RouteStore, TrailStore],
};
