import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, objectionToCaller } from '@reach/catalog';
import { type ListingRequest, ListTools, type ToolFormat, type ToolList } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { callToolOffer, defineTools } from './definitions.rules.ts';

/** Results point to these, so a compact listing has them too. */
const NAMED_IN_RESULTS = ['reach.get_result', 'reach.get_page'];

const MOST_TOOLS: Partial<Record<ToolFormat, number>> = { openai: 128, 'openai-responses': 128, gemini: 512 };

/** The tools that a caller may use, defined for a model. */
@Injectable()
export class Listings {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
  ) {}

  async list(request: ListingRequest, format: ToolFormat, trace: Trace, strict?: boolean): Promise<ToolList> {
    const { caller } = request;
    const { full, index, compact, revision: id } = await this.bus.ask(ListTools, request, trace);
    if (request.compact === undefined && !compact && full.length > (MOST_TOOLS[format] ?? Infinity)) {
      return this.list({ ...request, compact: true }, format, trace, strict);
    }
    const revision = await this.catalog.of({ caller, revision: id });
    const tools = [...new Set(compact ? [...full, ...NAMED_IN_RESULTS] : full)]
      .flatMap((name) => revision.findTool(name) ?? [])
      .filter((tool) => !objectionToCaller(tool, caller));
    const offers = compact && tools.length ? [callToolOffer(index), ...tools] : tools;
    return { tools: defineTools(offers, format, strict), compact, revision: id };
  }
}
