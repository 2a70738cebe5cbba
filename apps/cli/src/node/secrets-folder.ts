import { join } from 'node:path';

/** Where `reach dev` looks for secrets. */
export const secretsFolderIn = (data: string): string => process.env.REACH_SECRETS_DIR ?? join(data, 'secrets');
