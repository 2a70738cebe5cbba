import type { Feature } from '@reach/service';

export const doctor: Feature = {};
