import type { Feature } from '@reach/service';
import { IntakeHandler } from './intake.handler.ts';
import { TenantTopics } from './tenant-topics.ts';

export const intake: Feature = { controllers: [IntakeHandler], providers: [TenantTopics] };
