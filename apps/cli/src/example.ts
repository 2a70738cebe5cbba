import { fileURLToPath } from 'node:url';

/** The refund desk, which ships beside dist/. */
export const EXAMPLE_FOLDER = fileURLToPath(new URL('../examples/refund-desk', import.meta.url));
