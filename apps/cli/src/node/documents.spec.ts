import 'reflect-metadata';
import asyncApiSpecs from '@asyncapi/specs';
import { RequestMethod } from '@nestjs/common';
import { asyncapi, openapi } from '@reach/client/documents';
import { PUBLISHED_EVENTS } from '@reach/contracts';
import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { HealthController } from './health.controller.ts';
import { MODULES } from './services.ts';

/** MCP clients try these, and are told 405. */
const ONLY_REFUSED = ['GET /mcp', 'GET /mcp/{tenant}'];

function routesOf(controller) {
  const paths = (target) => [Reflect.getMetadata('path', target) ?? []].flat();
  const handlers = Object.values(Object.getOwnPropertyDescriptors(controller.prototype))
    .map(({ value }) => value)
    .filter((value) => typeof value === 'function' && value !== controller);
  return handlers.flatMap((handler) =>
    paths(controller).flatMap((prefix) =>
      paths(handler).map((path) => {
        const whole = `${prefix}/${path}`.split('/').filter(Boolean).join('/');
        return `${RequestMethod[Reflect.getMetadata('method', handler)]} /${whole.replaceAll(/:(\w+)/g, '{$1}')}`;
      }),
    ),
  );
}

const operations = Object.entries(openapi().paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ route: `${method.toUpperCase()} ${path}`, ...operation })),
);

it('describes every route that is served, and no other, in libs/client/src/documents/routes', () => {
  const controllers = [HealthController, ...Object.values(MODULES).flatMap((service) => service.controllers)];
  const served = controllers.flatMap(routesOf).filter((route) => !ONLY_REFUSED.includes(route));
  expect(operations.map(({ route }) => route).sort()).toEqual(served.sort());
});

it('writes a valid OpenAPI document', async () => {
  const validator = new Validator();
  expect(await validator.validate(JSON.stringify(openapi(), undefined, 1))).toEqual({ valid: true });
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
  // The OpenAPI schema doesn't look inside the JSON Schemas.
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const contents = Object.values(validator.resolveRefs().paths)
    .flatMap(Object.values)
    .flatMap(({ requestBody, responses }) => [requestBody, ...Object.values(responses)]);
  for (const { schema = {} } of contents.flatMap((one) => Object.values(one?.content ?? {}))) ajv.compile(schema);
});

it('writes a valid AsyncAPI document, in which every event has a topic', () => {
  const document = asyncapi();
  const ajv = new Ajv({ strict: false, validateFormats: false, meta: false, validateSchema: false });
  ajv.validate(asyncApiSpecs.schemas[document.asyncapi], document);
  expect(ajv.errors).toBeNull();
  const onTopics = new Set(Object.values(document.channels).flatMap(({ messages }) => Object.keys(messages)));
  expect(onTopics).toEqual(new Set(['reach.call', 'reach.ask', ...Object.keys(PUBLISHED_EVENTS)]));
});
