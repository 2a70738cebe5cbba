import type { Feature } from '@reach/service';

export const notifications: Feature = {};
