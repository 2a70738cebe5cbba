import { z } from 'zod';

/** channels.yaml */
export const Channels = z.strictObject({});
