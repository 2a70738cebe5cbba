import { z } from 'zod';

export const tenantRuns = {};

/** One entry under flows/. */
export const Flow = z.strictObject({ name: z.string() });
export type Flow = z.infer<typeof Flow>;
