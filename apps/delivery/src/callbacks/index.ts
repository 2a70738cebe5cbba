import type { Feature } from '@reach/service';
import { Callbacks } from './callbacks.client.ts';
import { CallbacksStore } from './callbacks.store.ts';

export const callbacks: Feature = { providers: [Callbacks, CallbacksStore] };
