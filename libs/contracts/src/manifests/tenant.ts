import { z } from 'zod';
import { Name } from '../names.ts';
import { tenantAccess } from './access.ts';
import { Backend } from './adapters.ts';
import { Channels } from './channels.ts';
import { tenantExecution } from './execution.ts';
import { tenantMemory } from './memory.ts';
import { tenantOutput } from './output.ts';
import { Domains, tenantRouting } from './routing.ts';
import { Flow, tenantRuns } from './runs.ts';
import { ToolManifest } from './tool.ts';

export const TenantSettings = z.strictObject({
  ...tenantAccess,
  ...tenantExecution,
  ...tenantOutput,
  ...tenantRouting,
  ...tenantRuns,
  ...tenantMemory,
});
export type TenantSettings = z.infer<typeof TenantSettings>;

export const Backends = z.record(Name, Backend);

/** All that a tenant's folder holds. A catalog revision stores this. */
export const TenantDefinition = z.object({
  settings: TenantSettings,
  backends: Backends,
  tools: z.array(ToolManifest),
  domains: Domains.prefault({}),
  flows: z.array(Flow).default([]),
  channels: Channels.prefault({}),
  /** The text of each documents backend's files, by path. It travels here, so that an executor reads no folder. */
  documents: z.record(Name, z.record(z.string(), z.string())).optional(),
});
export type TenantDefinition = z.infer<typeof TenantDefinition>;
