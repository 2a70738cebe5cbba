import { z } from 'zod';
import { Name } from '../names.ts';
import { tenantAccess } from './access.ts';
import { Backend, tenantOutput } from './adapters.ts';
import { tenantExecution } from './execution.ts';
import { ToolManifest } from './tool.ts';

export const TenantSettings = z.strictObject({ ...tenantAccess, ...tenantExecution, ...tenantOutput });
export type TenantSettings = z.infer<typeof TenantSettings>;

export const Backends = z.record(Name, Backend);

/** All that a tenant's folder holds. A catalog revision stores this. */
export const TenantDefinition = z.object({
  settings: TenantSettings,
  backends: Backends,
  tools: z.array(ToolManifest),
});
export type TenantDefinition = z.infer<typeof TenantDefinition>;
