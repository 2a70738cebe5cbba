import type { Feature } from '@reach/service';
import { CallRouter } from './call-router.ts';

export const calls: Feature = { providers: [CallRouter] };
