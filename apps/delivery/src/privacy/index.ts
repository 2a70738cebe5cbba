import type { Feature } from '@reach/service';
import { PrivacyHandler } from './privacy.handler.ts';
import { PrivacyStore } from './privacy.store.ts';

export const privacy: Feature = { controllers: [PrivacyHandler], providers: [PrivacyStore] };
