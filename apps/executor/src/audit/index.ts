import type { Feature } from '@reach/service';

export const audit: Feature = {};
