import { z } from 'zod';

export const BackendOutage = z.object({
  kind: z.enum(['breaker', 'probe']).describe('A breaker is open, or every endpoint fails its health probe'),
  name: z.string().describe('`backend/<name>` or `group/<name>` for a breaker, and else the backend'),
});
export type BackendOutage = z.infer<typeof BackendOutage>;

export const TenantStatus = z.object({
  outages: z.array(BackendOutage),
  lag: z
    .int()
    .nullable()
    .optional()
    .describe("Unfinished records of the tenant's request topic. Null if Kafka did not say, and absent without Kafka"),
});
export type TenantStatus = z.infer<typeof TenantStatus>;
