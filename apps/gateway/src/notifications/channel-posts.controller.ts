import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, directoryOf } from '@reach/catalog';
import { HearChannel, KIB, noSuchChannel, tooLarge } from '@reach/contracts';
import type { FastifyRequest } from 'fastify';
import { askFor } from './ask.ts';

const MAX_POST_BYTES = 128 * KIB;

type ChannelRequest = FastifyRequest<{ Params: { tenant: string; channel: string; ticket?: string }; Body?: Buffer }>;

/** Slack, Twilio and webhooks have no token. Each channel checks its own service's signature. */
@Controller('v1/channels/:tenant/:channel')
export class ChannelPostsController {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
  ) {}

  @Post(['', ':ticket'])
  @HttpCode(200)
  async hear(@Req() request: ChannelRequest): Promise<void> {
    const { params, body = Buffer.alloc(0) } = request;
    const revision = await this.catalog.current(params.tenant);
    if (!revision || !directoryOf(revision).channels.has(params.channel)) throw noSuchChannel();
    if (body.length > MAX_POST_BYTES) throw tooLarge(MAX_POST_BYTES);
    const signing = Object.entries(request.headers).filter(([name]) => /signature|timestamp/.test(name));
    const headers = Object.fromEntries(signing.map(([name, value]) => [name, String(value)]));
    await askFor(this.bus, request, HearChannel, { ...params, headers, body: body.toString() });
  }
}
