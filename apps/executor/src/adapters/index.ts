import type { Feature } from '@reach/service';
import { Adapters } from './adapters.ts';

export const adapters: Feature = { providers: [Adapters] };
