import { type Json, PageRef } from '@reach/contracts';
import { Expressions } from '../expression.ts';
import { builtInTool } from './manifest.ts';

export const GET_PAGE = builtInTool(
  'executor',
  {
    name: 'reach.get_page',
    category: 'read',
    description:
      'Use to read what an earlier result left out. Pass the `page` of an entry in its `omitted`, then each `next` ' +
      'until there is none.',
  },
  PageRef,
);

export const PAGE_TOOLS = [GET_PAGE];

/** What a view's `summary` sees. */
export const SUMMARY_EXPRESSIONS = new Expressions<{ output: Json }>({ output: 'dyn' });
