import type { Feature } from '@reach/service';
import { CallbacksController } from './callbacks.controller.ts';
import { SwitchesController } from './switches.controller.ts';
import { UnresolvedController } from './unresolved.controller.ts';
import { UnresolvedStore } from './unresolved.store.ts';

export const operations: Feature = {
  controllers: [CallbacksController, SwitchesController, UnresolvedController],
  providers: [UnresolvedStore],
};
