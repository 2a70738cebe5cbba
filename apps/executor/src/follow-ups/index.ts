import type { Feature } from '@reach/service';
import { DueCalls } from './due-calls.ts';
import { ReportsHandler } from './reports.handler.ts';

export const followUps: Feature = { controllers: [ReportsHandler], providers: [DueCalls] };
