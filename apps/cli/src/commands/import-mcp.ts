import { Client, StreamableHTTPClientTransport, type Tool } from '@modelcontextprotocol/client';
import { mcpFingerprint, portableAlias, SchemaCompiler } from '@reach/catalog';
import type { JsonObject } from '@reach/contracts';
import type { ToolDraft } from '@reach/workspace';
import { checkUpstream, headersOf, noAnswerFrom, saveDrafts, type UpstreamOptions } from './import-upstream.ts';

const MAX_NAME_LENGTH = 128;

async function listTools(url: string, options: UpstreamOptions): Promise<Tool[]> {
  const client = new Client({ name: 'agent-reach', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: headersOf(options) } });
  try {
    await client.connect(transport);
    return (await client.listTools()).tools;
  } finally {
    await transport.terminateSession().catch(() => {});
    await client.close();
  }
}

/** Throws if the tool can't be used. Of the server's hints only read-only is taken, and it is there to be reviewed. */
function draftOf(tool: Tool, backend: string): ToolDraft {
  if (tool.execution?.taskSupport === 'required') throw new Error('it runs only as an MCP task');
  const [input, output] = [tool.inputSchema, tool.outputSchema] as [JsonObject, JsonObject?];
  for (const schema of [input, output ?? {}]) new SchemaCompiler().compile(schema);
  const category = tool.annotations?.readOnlyHint ? 'read' : 'write';
  const prefix = /^[a-z]/i.test(backend) ? backend : `mcp_${backend}`;
  return {
    name: `${prefix}.${tool.name.replace(/[^\w.-]+/g, '_')}`.slice(0, MAX_NAME_LENGTH),
    version: '1.0.0',
    description: tool.description?.trim() || tool.title || tool.name,
    category,
    ...(category === 'write' && { risk_level: 'high' }),
    auth_scopes: [`${backend}.${category}`],
    input_schema: input,
    ...(output && { output_schema: output }),
    backend,
    mcp: { tool: tool.name, fingerprint: mcpFingerprint(tool) },
  };
}

export async function importMcp(url: string, options: UpstreamOptions): Promise<void> {
  checkUpstream(url, options);
  const drafts = new Map<string, ToolDraft>();
  for (const tool of await listTools(url, options).catch(noAnswerFrom(url))) {
    try {
      const draft = draftOf(tool, options.backend);
      // Some file systems ignore case.
      const key = portableAlias(draft.name).toLowerCase();
      if (drafts.has(key)) throw new Error(`its name is too like that of ${drafts.get(key)?.mcp?.tool}`);
      drafts.set(key, draft);
    } catch (error) {
      console.log(`skipped  ${JSON.stringify(tool.name)}: ${(error as Error).message}`);
    }
  }
  await saveDrafts([...drafts.values()], options);
}
