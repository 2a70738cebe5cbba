import { Controller, Get, Res } from '@nestjs/common';
import { Health } from '@reach/telemetry';
import type { FastifyReply } from 'fastify';

/** Every process serves these, whichever services it runs. */
@Controller()
export class HealthController {
  constructor(private readonly health: Health) {}

  @Get('healthz')
  live(@Res() reply: FastifyReply): Promise<void> {
    return this.answer('live', reply);
  }

  @Get('readyz')
  ready(@Res() reply: FastifyReply): Promise<void> {
    return this.answer('ready', reply);
  }

  private async answer(kind: 'live' | 'ready', reply: FastifyReply): Promise<void> {
    const failing = await this.health.failing(kind);
    reply.code(failing.length ? 503 : 200).send(failing.length ? { status: 'failing', failing } : { status: 'ok' });
  }
}
