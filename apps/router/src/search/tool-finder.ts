import { Injectable } from '@nestjs/common';
import { DEFAULT_SEARCH_LIMIT, objectionToCaller, type Revision, Switches, type Tool } from '@reach/catalog';
import type { Caller } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { BackendNews } from '@reach/status';
import { metrics } from '@reach/telemetry';
import type { Found } from './found.ts';
import { Meanings } from './meanings.ts';
import { ToolIndex } from './ranking/tool-index.ts';

const indexOf = oncePer(({ tools, definition }: Revision) => ToolIndex.of(tools, definition.domains));

/** The built-in tools that everyone has, such as `reach.cancel`, serve no task. Only their names find them. */
export const isFoundBy = (text: string, tool: Tool): boolean =>
  !tool.isBuiltIn || tool.manifest.auth_scopes.length > 0 || text.includes(tool.name) || text.includes(tool.alias);

/** Finds the tools for a text, among those that the caller may use and that are up. */
@Injectable()
export class ToolFinder {
  constructor(
    private readonly switches: Switches,
    private readonly news: BackendNews,
    private readonly meanings: Meanings,
  ) {}

  async find(revision: Revision, caller: Caller, text: string, limit = DEFAULT_SEARCH_LIMIT): Promise<Found> {
    const found = await (
      await indexOf(revision)
    ).search(text, {
      limit,
      accepts: (tool) => isFoundBy(text, tool) && this.isOffered(tool, caller) && this.news.isHealthy(tool),
      scopes: revision.scopesOf(caller),
      minScore: revision.settings.search.min_score,
      model: this.meanings.modelFor(revision),
    });
    metrics.searches.record({ tenant: revision.tenant, match: found.match, degraded: `${found.degraded}` });
    return found;
  }

  /** Whether the caller may use the tool, and no operator has disabled it. */
  isOffered(tool: Tool, caller: Caller): boolean {
    return !objectionToCaller(tool, caller) && !this.switches.objectionTo(tool, caller.agent);
  }
}
