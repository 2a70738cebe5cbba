import type { Feature } from '@reach/service';

export const output: Feature = {};
