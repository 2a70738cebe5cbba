import { cloudEvent, PUBLISHED_EVENTS, RequestEvent, Topics } from '@reach/contracts';
import { z } from 'zod';
import { infoFor } from './info.ts';

const ANSWERS = ['reach.progress', 'reach.result', 'reach.resolution'];

const traceparent = z.string().optional().describe('W3C trace context');
const RequestHeaders = z.object({ authorization: z.string().describe('Bearer <token>'), traceparent });
const PublishedHeaders = z.object({ traceparent });

function jsonSchemaOf(schema: z.ZodType) {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  return rest;
}

const messageOf = (name: string, event: z.ZodType, headers: z.ZodType, idAt?: string) => ({
  name,
  headers: jsonSchemaOf(headers),
  payload: jsonSchemaOf(event),
  ...(idAt && { correlationId: { location: `$message.payload#${idAt}` } }),
});

function messages() {
  const requests = RequestEvent.options.map((event) => messageOf(event.shape.type.value, event, RequestHeaders, '/id'));
  const published = Object.entries(PUBLISHED_EVENTS).map(([type, data]) =>
    messageOf(type, cloudEvent(type, data), PublishedHeaders, ANSWERS.includes(type) ? '/data/request_id' : undefined),
  );
  return Object.fromEntries([...requests, ...published].map((message) => [message.name, message]));
}

const channel = (address: string, description: string, types: string[]) => ({
  address,
  description,
  parameters: Object.fromEntries(
    address.matchAll(/\{(\w+)\}/g).map(([, name = '']) => [name, { description: `The ${name}` }]),
  ),
  messages: Object.fromEntries(types.map((type) => [type, { $ref: `#/components/messages/${type}` }])),
});

export function asyncapi(topics = new Topics()): object {
  const channels = {
    requests: channel(
      topics.requests('{tenant}'),
      'Agents write here. Binary mode, with `ce_` headers, is taken too.',
      RequestEvent.options.map(({ shape }) => shape.type.value),
    ),
    results: channel(topics.results('{tenant}'), 'The key is the session, else the request id.', ANSWERS),
    ownResults: channel(topics.results('{tenant}', '{agent}'), 'Instead, for an agent with `results: own`.', ANSWERS),
    audit: channel(topics.audit('{tenant}'), 'Every write, refusal, approval and admin action.', ['reach.audit']),
    deadLetters: channel(topics.deadLetters('{tenant}'), 'Requests that could not be taken.', ['reach.dead_letter']),
  };
  const operations = Object.keys(channels).map((name) => [
    name,
    { action: name === 'requests' ? 'receive' : 'send', channel: { $ref: `#/channels/${name}` } },
  ]);
  return {
    asyncapi: '3.0.0',
    info: infoFor('Agent-Reach over Kafka', 'An event may be published more than once. Its copies have the same `id`.'),
    defaultContentType: 'application/cloudevents+json',
    servers: { kafka: { host: '{broker}', protocol: 'kafka', variables: { broker: { default: 'localhost:9092' } } } },
    channels,
    operations: Object.fromEntries(operations) as object,
    components: { messages: messages() },
  };
}
