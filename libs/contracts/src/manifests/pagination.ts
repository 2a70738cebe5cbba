import { z } from 'zod';
import { Count, JsonPointer } from './common.ts';

const paging = {
  items: JsonPointer.optional().describe('Where a page has its list; by default the page is the list'),
  has_more: JsonPointer.optional().describe('Where a page says whether another follows'),
  max_pages: Count.max(100).default(10),
};

const argument = z.string().min(1).describe('The argument that says which page is wanted');

export const Pagination = z.discriminatedUnion('style', [
  z.strictObject({ style: z.literal('link'), ...paging }),
  z.strictObject({ style: z.literal('url'), next: JsonPointer, ...paging }),
  z.strictObject({ style: z.literal('cursor'), next: JsonPointer, argument, ...paging }),
  z.strictObject({ style: z.literal('page'), argument, first: z.int().min(0).default(1), ...paging }),
  z.strictObject({ style: z.literal('offset'), argument, ...paging }),
]);
export type Pagination = z.infer<typeof Pagination>;
