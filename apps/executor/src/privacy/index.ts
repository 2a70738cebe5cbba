import type { Feature } from '@reach/service';

export const privacy: Feature = {};
