import type { Feature } from '@reach/service';
import { CallbacksController } from './callbacks.controller.ts';
import { StatusController } from './status.controller.ts';
import { SwitchesController } from './switches.controller.ts';
import { UnresolvedController } from './unresolved.controller.ts';
import { UnresolvedStore } from './unresolved.store.ts';

export const operations: Feature = {
  controllers: [CallbacksController, StatusController, SwitchesController, UnresolvedController],
  providers: [UnresolvedStore],
};
