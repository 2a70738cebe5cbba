import type { Feature } from '@reach/service';
import { ListingHandler } from './listing/listing.handler.ts';
import { UsageStore } from './listing/usage.store.ts';
import { Meanings } from './meanings.ts';
import { SearchToolsHandler } from './search-tools.handler.ts';
import { ToolFinder } from './tool-finder.ts';
import { vectorsSchema, VectorStore } from './vectors.store.ts';

export * from './evaluation/evaluate.ts';
export { formatReports } from './evaluation/report.rules.ts';
export type { Findable } from './ranking/findable.ts';

export const search: Feature = {
  controllers: [SearchToolsHandler, ListingHandler],
  providers: [ToolFinder, Meanings, VectorStore, UsageStore],
  schemas: [vectorsSchema],
};
