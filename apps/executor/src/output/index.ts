import type { Feature } from '@reach/service';
import { PagesHandler } from './pages.handler.ts';
import { PagesStore } from './pages.store.ts';

export const output: Feature = { controllers: [PagesHandler], providers: [PagesStore] };
