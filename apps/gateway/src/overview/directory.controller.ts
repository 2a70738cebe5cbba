import { Controller, Get, Param, Query } from '@nestjs/common';
import { Catalog, holdsScope, objectionToCaller, Switches, type Tool } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  type Caller,
  DirectoryQuery,
  parseInput,
  Problem,
  stringifyJson,
  type ToolDetails,
  type ToolDirectory,
  type ToolSummary,
} from '@reach/contracts';
import { JsonText } from '../access/routes.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';

const summaryOf = ({ name, manifest, risk, isBuiltIn }: Tool): ToolSummary => ({
  name,
  description: manifest.description,
  category: manifest.category,
  risk,
  built_in: isBuiltIn,
});

const isShown = (tool: Tool, caller: Caller) =>
  !objectionToCaller(tool, caller) || holdsScope(tool.revision, caller, ADMIN_SCOPE);

/** Tools as people browse them: the caller's own, or all of them for an admin. */
@Controller('v1/directory')
@Authenticated()
export class DirectoryController {
  constructor(
    private readonly catalog: Catalog,
    private readonly switches: Switches,
  ) {}

  @Get()
  async list(@CurrentCaller() caller: Caller, @Query() query: unknown): Promise<ToolDirectory> {
    const { q, limit } = parseInput(DirectoryQuery, query);
    const words = q.toLowerCase().split(/\s+/);
    const found = ((await this.catalog.expect(caller.tenant))?.tools ?? [])
      .filter((tool) => {
        const text = `${tool.name} ${tool.manifest.description}`.toLowerCase();
        return words.every((word) => text.includes(word)) && isShown(tool, caller);
      })
      .sort((a, b) => Number(a.isBuiltIn) - Number(b.isBuiltIn) || (a.name < b.name ? -1 : 1));
    return { tools: found.slice(0, limit).map(summaryOf), total: found.length };
  }

  @Get(':tool')
  @JsonText()
  async one(@CurrentCaller() caller: Caller, @Param('tool') name: string): Promise<string> {
    const tool = (await this.catalog.expect(caller.tenant))?.findTool(name);
    if (!tool || !isShown(tool, caller)) throw new Problem('not_found', 'You have no tool of this name.');
    const { version, auth_scopes: scopes, example_arguments = [] } = tool.manifest;
    const objection = objectionToCaller(tool, caller)?.error ?? this.switches.objectionTo(tool, caller.agent);
    return stringifyJson({
      ...summaryOf(tool),
      version,
      scopes,
      input_schema: tool.inputSchema,
      example_arguments,
      objection: objection?.message,
    } satisfies ToolDetails);
  }
}
