import type { Feature } from '@reach/service';
import { AsksController } from './asks.controller.ts';
import { RunRecordsController } from './run-records.controller.ts';

export const asks: Feature = { controllers: [AsksController, RunRecordsController] };
