import { z } from 'zod';

/** The fields of a tool's manifest that help to find it. */
export const toolRouting = {
  description: z.string().min(1).describe('When to use the tool, written for a model'),
  examples: z.array(z.string()).default([]).describe('Requests that this tool serves, as people say them'),
};

export const tenantRouting = {};

/** domains.yaml */
export const Domains = z.strictObject({});
