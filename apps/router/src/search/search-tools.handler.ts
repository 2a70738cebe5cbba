import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, DESCRIBE_TOOL, didYouMean, objectionToCaller, SEARCH_FOR_TOOLS, type Tool } from '@reach/catalog';
import { type GrantedCall, type JsonObject, type Outcome, reachError } from '@reach/contracts';
import { BackendNews } from '@reach/status';
import { ToolFinder } from './tool-finder.ts';

const definitionOf = ({ name, inputSchema, manifest }: Tool): JsonObject => ({
  name,
  description: manifest.description,
  ...(manifest.not_for.length > 0 && { not_for: manifest.not_for }),
  category: manifest.category,
  input_schema: inputSchema,
});

/** The tools with which a caller learns of the others. */
@Controller()
export class SearchToolsHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly finder: ToolFinder,
    private readonly news: BackendNews,
  ) {}

  @On(SEARCH_FOR_TOOLS)
  async search(call: GrantedCall): Promise<Outcome> {
    const { query, limit } = call.arguments as { query: string; limit?: number };
    const { candidates, match, degraded } = await this.finder.find(
      await this.catalog.of(call),
      call.caller,
      query,
      limit,
    );
    const tools = candidates.map(({ tool, score, reasons }) => ({ ...definitionOf(tool), score, reasons }));
    return { status: 'succeeded', output: { match, ...(degraded && { degraded }), tools } };
  }

  @On(DESCRIBE_TOOL)
  async describe(call: GrantedCall): Promise<Outcome> {
    const { caller } = call;
    const name = call.arguments.name as string;
    const revision = await this.catalog.of(call);
    const tool = revision.findTool(name);
    if (!tool || objectionToCaller(tool, caller)) {
      const known = revision.tools.filter((other) => !objectionToCaller(other, caller)).map((other) => other.name);
      const message = `You have no tool "${name}"${didYouMean(name, known) || '.'}`;
      return { status: 'failed', error: reachError('not_found', message) };
    }
    const { version, examples, output_schema: outputSchema } = tool.manifest;
    const output = {
      ...definitionOf(tool),
      ...(outputSchema && { output_schema: outputSchema }),
      alias: tool.alias,
      version,
      risk_level: tool.risk,
      examples,
      available: this.finder.isOffered(tool, caller) && this.news.isHealthy(tool),
    };
    return { status: 'succeeded', output };
  }
}
