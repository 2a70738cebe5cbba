import type { Feature } from '@reach/service';

export const catalog: Feature = {};
