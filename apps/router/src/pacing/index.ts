import type { Feature } from '@reach/service';
import { Pacer } from './pacer.ts';

export const pacing: Feature = { providers: [Pacer] };
