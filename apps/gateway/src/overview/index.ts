import type { Feature } from '@reach/service';
import { DirectoryController } from './directory.controller.ts';
import { OverviewController } from './overview.controller.ts';
import { TrafficReader } from './traffic-reader.ts';
import { TrafficStore } from './traffic.store.ts';

export const overview: Feature = {
  controllers: [DirectoryController, OverviewController],
  providers: [TrafficReader, TrafficStore],
};
