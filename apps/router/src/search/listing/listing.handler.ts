import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import { type Caller, type ListingRequest, ListTools, MINUTE_MS, Problem, type ToolListing } from '@reach/contracts';
import { LRUCache } from 'lru-cache';
import { ToolFinder } from '../tool-finder.ts';
import { listCompactly } from './listing.rules.ts';
import { UsageStore } from './usage.store.ts';

/** A listing that keeps changing would spoil the provider's cache of the prompt. */
const STEADY_FOR_MS = 5 * MINUTE_MS;

@Controller()
export class ListingHandler {
  private readonly usages = new LRUCache<string, string[]>({ max: 10_000, ttl: STEADY_FOR_MS });

  constructor(
    private readonly catalog: Catalog,
    private readonly finder: ToolFinder,
    private readonly usage: UsageStore,
  ) {}

  @On(ListTools)
  async list({ caller, compact, frequent }: ListingRequest): Promise<ToolListing> {
    const revision = await this.catalog.expect(caller.tenant);
    if (!revision) throw new Problem('wrong_tenant', `The tenant "${caller.tenant}" is no longer served.`);
    const { search } = revision.settings;
    const tools = revision.tools.filter((tool) => this.finder.isOffered(tool, caller));
    if (!(compact ?? tools.filter(({ isBuiltIn }) => !isBuiltIn).length > search.compact_above))
      return { revision: revision.id, compact: false, full: tools.map(({ name }) => name), index: '' };

    const favourites = (frequent && search.frequent ? await this.mostCalled(caller) : [])
      .flatMap((name) => revision.findTool(name) ?? [])
      .filter((tool) => this.finder.isOffered(tool, caller))
      .slice(0, search.frequent);
    return { revision: revision.id, compact: true, ...listCompactly(tools, search.pinned, favourites) };
  }

  private async mostCalled(caller: Caller): Promise<string[]> {
    const key = `${caller.tenant}/${caller.agent}`;
    const known = this.usages.get(key);
    if (known) return known;
    const names = await this.usage.mostCalled(caller);
    if (names.length) this.usages.set(key, names);
    return names;
  }
}
