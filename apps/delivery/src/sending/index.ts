import type { Feature } from '@reach/service';
import { Courier } from './courier.ts';
import { Envelopes } from './envelopes.ts';
import { Links } from './links.ts';
import { Pacer } from './pacer.ts';
import { Sender } from './sender.ts';

export const sending: Feature = { providers: [Courier, Envelopes, Links, Pacer, Sender] };
