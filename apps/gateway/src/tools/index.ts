import type { Feature } from '@reach/service';

export const tools: Feature = {};
