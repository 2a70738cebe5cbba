import { type Caller, question } from './internal.ts';

/** The tools that a caller may use and that aren't disabled, as a model should be given them. */
export interface ToolListing {
  /** The revision that the names belong to. */
  revision: string;
  compact: boolean;
  /** The tools to define in full. If compact: `reach.search_tools`, `reach.describe_tool`, the pinned, the frequent. */
  full: string[];
  /** Text for the prompt that names the other tools, in a line each while they fit. Empty if there are none. */
  index: string;
}

export interface ListingRequest {
  caller: Caller;
  /** By default, whether the caller has more tools than the tenant's `search.compact_above`. */
  compact?: boolean;
  /** Whether the agent's recent calls may shape the listing. MCP forbids that. */
  frequent: boolean;
}

export const ListTools = question<ListingRequest, ToolListing>('router', 'list-tools');
