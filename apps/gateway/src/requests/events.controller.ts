import { Controller, Get, Headers, Param, Query, Res } from '@nestjs/common';
import {
  type Caller,
  digest,
  eventData,
  EventsQuery,
  MINUTE_MS,
  parseInput,
  parseStored,
  requestKey,
  type Result,
  SECOND_MS,
} from '@reach/contracts';
import { isTransient, Lifecycle } from '@reach/runtime';
import type { RequestState } from '@reach/status';
import { log } from '@reach/telemetry';
import type { FastifyReply } from 'fastify';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { checkedId, replyFor, RequestDesk } from './request-desk.ts';
import { Watches } from './watches.ts';

/** A stream is closed after this, so that its client shows its token again. */
const OPEN_FOR_MS = 5 * MINUTE_MS;
const KEEP_ALIVE_MS = 15 * SECOND_MS;

interface StreamEvent {
  name: 'progress' | 'result' | 'resolution';
  data: string;
}

const idOf = ({ data }: StreamEvent): string => digest(data);

function eventsOf(state: RequestState, caller: Caller, id: string): StreamEvent[] {
  const { settled, body } = replyFor(state, { request_id: id, agent: caller.agent, user: caller.user });
  const events: StreamEvent[] = [{ name: settled ? 'result' : 'progress', data: body }];
  return state.resolution ? [...events, { name: 'resolution', data: eventData(state.resolution) }] : events;
}

/** A request's progress, result and resolution as server-sent events. */
@Controller('v1/requests')
@Authenticated()
export class EventsController {
  constructor(
    private readonly desk: RequestDesk,
    private readonly watches: Watches,
    private readonly lifecycle: Lifecycle,
  ) {}

  @Get(':id/events')
  stream(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() query: unknown,
    @Headers('last-event-id') lastSeen: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { until } = parseInput(EventsQuery, query);
    const isLast = ({ name, data }: StreamEvent) =>
      name === 'result' ? until === 'result' || parseStored<Result>(data).status !== 'unknown' : name === 'resolution';
    const closeAt = Date.now() + OPEN_FOR_MS;

    return this.watches.during(requestKey({ caller, id: checkedId(id) }), async (watch) => {
      const look = async () => eventsOf(await this.desk.stateOf(caller, id), caller, id);
      let events = await look();
      const seen = events.slice(0, events.findIndex((event) => idOf(event) === lastSeen) + 1);
      const sent = new Set(seen.map(idOf));
      // Only this status stops an EventSource from connecting again.
      if (seen.length === events.length && events.some(isLast)) return void reply.code(204).send();

      const stream = reply.hijack().raw;
      stream.writeHead(200, {
        'content-type': 'text/event-stream',
        'cache-control': 'no-store',
        'x-accel-buffering': 'no',
      });
      stream.write('retry: 1000\n\n');
      const keepAlive = setInterval(() => stream.write(':\n\n'), KEEP_ALIVE_MS);
      try {
        for (;;) {
          for (const event of events.filter((one) => !sent.has(idOf(one)))) {
            sent.add(idOf(event));
            stream.write(`id: ${idOf(event)}\nevent: ${event.name}\ndata: ${event.data}\n\n`);
          }
          if (events.some(isLast) || Date.now() >= closeAt || this.lifecycle.stopping || stream.destroyed) return;
          await watch.next(closeAt);
          events = await look();
        }
      } catch (err) {
        if (!isTransient(err)) log.warn({ err }, 'a stream of events broke off');
      } finally {
        clearInterval(keepAlive);
        stream.end();
      }
    });
  }
}
