import type { Feature } from '@reach/service';
import { ContextHandler } from './context.handler.ts';
import { Digests } from './digests.ts';
import { OutcomesHandler } from './outcomes.handler.ts';
import { RecentTurns } from './recent-turns.ts';

export const sessions: Feature = { controllers: [ContextHandler, OutcomesHandler], providers: [Digests, RecentTurns] };
