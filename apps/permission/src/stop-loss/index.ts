import type { Feature } from '@reach/service';
import { StopLossHandler } from './stop-loss.handler.ts';
import { stopSchema, StopStore } from './stop.store.ts';
import { Stops } from './stops.ts';

export const stopLoss: Feature = {
  controllers: [StopLossHandler],
  providers: [Stops, StopStore],
  schemas: [stopSchema],
};
