import { z } from 'zod';

export const HttpBinding = z.strictObject({
  method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']),
  path: z.string().regex(/^\/[^\s?#]*$/, 'must start with / and have no space, query or fragment'),
});
export type HttpBinding = z.infer<typeof HttpBinding>;
