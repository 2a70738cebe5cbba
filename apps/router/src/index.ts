import { Module } from '@nestjs/common';
import { CallRouter } from './calls/call-router.ts';
import { IntakeHandler } from './intake/intake.handler.ts';
import { TenantTopics } from './intake/tenant-topics.ts';
import { Pacer } from './pacing/pacer.ts';

@Module({ controllers: [IntakeHandler], providers: [CallRouter, Pacer, TenantTopics] })
export class RouterModule {}
