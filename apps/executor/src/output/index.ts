import type { Feature } from '@reach/service';
import { openCallsSchema } from './open-calls.schema.ts';
import { PagesHandler } from './pages.handler.ts';
import { PagesStore } from './pages.store.ts';

export const output: Feature = { controllers: [PagesHandler], providers: [PagesStore], schemas: [openCallsSchema] };
