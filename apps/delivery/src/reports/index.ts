import type { Feature } from '@reach/service';
import { ReportsHandler } from './reports.handler.ts';
import { ReportsStore } from './reports.store.ts';

export const reports: Feature = { controllers: [ReportsHandler], providers: [ReportsStore] };
