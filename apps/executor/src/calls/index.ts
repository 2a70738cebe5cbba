import type { Feature } from '@reach/service';
import { ExecuteHandler } from './execute.handler.ts';
import { Invoker } from './invoker.ts';
import { Ownership } from './ownership.ts';
import { Publisher } from './publisher.ts';

export const calls: Feature = { controllers: [ExecuteHandler], providers: [Invoker, Ownership, Publisher] };
