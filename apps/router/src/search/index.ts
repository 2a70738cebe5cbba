import type { Feature } from '@reach/service';

export const search: Feature = {};
