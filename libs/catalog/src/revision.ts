import type { Agent, Backend, Caller, TenantDefinition, TenantSettings } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { BUILT_IN_TOOLS } from './built-in/index.ts';
import { manifestOfFlow } from './flow.ts';
import { SchemaCompiler } from './schema-validator.ts';
import { Tool } from './tool.ts';

/** One tenant's catalog at one moment. It never changes; a new revision replaces it whole. */
export class Revision {
  readonly settings: TenantSettings;
  readonly agents: Map<string, Agent>;
  readonly backends: Map<string, Backend>;
  readonly tools: Tool[];
  private readonly toolsByName = new Map<string, Tool>();
  private readonly roles: Map<string, { scopes: string[] }>;
  private readonly agentScopes = oncePer((agent: Agent) => this.scopesOfRoles(agent.roles));

  constructor(
    readonly tenant: string,
    readonly id: string,
    readonly definition: TenantDefinition,
  ) {
    const schemas = new SchemaCompiler();
    this.settings = definition.settings;
    this.agents = new Map(Object.entries(this.settings.agents));
    this.roles = new Map(Object.entries(this.settings.roles));
    this.backends = new Map(Object.entries(definition.backends));
    this.tools = [...definition.tools, ...BUILT_IN_TOOLS.map(({ manifest }) => manifest)].map(
      (manifest) => new Tool(manifest, this, schemas),
    );
    this.tools.push(...definition.flows.map((flow) => new Tool(manifestOfFlow(flow), this, schemas, flow)));
    for (const tool of this.tools) this.toolsByName.set(tool.alias, tool).set(tool.name, tool);
  }

  findTool(nameOrAlias: string): Tool | undefined {
    return this.toolsByName.get(nameOrAlias);
  }

  /** For a call that was routed under this revision. */
  tool(name: string): Tool {
    const tool = this.findTool(name);
    if (!tool) throw new Error(`Revision ${this.id} of ${this.tenant} has no tool ${name}`);
    return tool;
  }

  /** An agent's scopes; with a user, those that both hold. */
  scopesOf(caller: Caller): ReadonlySet<string> {
    const agent = this.agents.get(caller.agent);
    if (!agent || caller.operator) return new Set();
    const scopes = this.agentScopes(agent);
    return caller.user === undefined ? scopes : scopes.intersection(this.scopesOfRoles(caller.roles ?? []));
  }

  private scopesOfRoles(roles: string[]): Set<string> {
    return new Set(roles.flatMap((role) => this.roles.get(role)?.scopes ?? []));
  }
}
