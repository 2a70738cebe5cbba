import type { Feature } from '@reach/service';
import { PrivacyHandler } from './privacy.handler.ts';

export const privacy: Feature = { controllers: [PrivacyHandler] };
