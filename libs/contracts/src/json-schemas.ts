import { z } from 'zod';
import { Channels } from './manifests/channels.ts';
import { Domains } from './manifests/routing.ts';
import { Flow } from './manifests/runs.ts';
import { Backends, TenantSettings } from './manifests/tenant.ts';
import { ToolManifest } from './manifests/tool.ts';
import { cloudEvent, HttpCall, RequestEvent } from './requests.ts';
import { PUBLISHED_EVENTS } from './results.ts';
import { EnvironmentFile } from './revisions.ts';

/** The JSON Schema of each public event and workspace file, by name. */
export function jsonSchemas(): Record<string, object> {
  const schemas: Record<string, z.ZodType> = {
    request: RequestEvent,
    'http-call': HttpCall,
    ...Object.fromEntries(Object.entries(PUBLISHED_EVENTS).map(([type, data]) => [type, cloudEvent(type, data)])),
    tenant: TenantSettings,
    backends: Backends,
    domains: Domains,
    flows: z.union([Flow, z.array(Flow)]),
    channels: Channels,
    environment: EnvironmentFile,
    tools: z.union([ToolManifest, z.array(ToolManifest)]),
  };
  return Object.fromEntries(
    Object.entries(schemas).map(([name, schema]) => [name, z.toJSONSchema(schema, { io: 'input' })]),
  );
}
