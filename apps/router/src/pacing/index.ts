import type { Feature } from '@reach/service';
import { Headroom } from './headroom.ts';
import { Pacer } from './pacer.ts';

export const pacing: Feature = { providers: [Headroom, Pacer] };
