import type { Feature } from '@reach/service';

export const access: Feature = {};
