import type { Feature } from '@reach/service';

export const mcp: Feature = {};
