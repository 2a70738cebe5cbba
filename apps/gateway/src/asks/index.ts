import type { Feature } from '@reach/service';

export const asks: Feature = {};
