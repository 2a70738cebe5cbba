import type { Feature } from '@reach/service';
import { ClaimedCalls } from './claimed-calls.ts';
import { ResourceQueues } from './resource-queues.ts';

export const writes: Feature = { providers: [ClaimedCalls, ResourceQueues] };
