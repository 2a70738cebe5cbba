import { type Caller, question } from './internal.ts';

/** A caller's tools, cut down for a model's prompt. */
export interface CompactListing {
  /** The revision that the names belong to. */
  revision: string;
  /** The tools to define in full: `reach.search_tools`, `reach.describe_tool`, the pinned ones, then the frequent. */
  full: string[];
  /** Text for the prompt that names the other tools, in a line each while they fit. Empty if there are none. */
  index: string;
}

export const ListCompactly = question<
  {
    caller: Caller;
    /** Whether the agent's recent calls may shape the listing. MCP forbids that. */
    frequent: boolean;
  },
  CompactListing
>('router', 'list-compactly');
