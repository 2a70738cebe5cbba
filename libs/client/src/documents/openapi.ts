import { Progress, ProblemDetails, Resolution, Result } from '@reach/contracts';
import { z } from 'zod';
import { infoFor } from './info.ts';
import type { Route } from './route.ts';
import { ROUTES } from './routes/index.ts';

const NAMED = new Map<z.ZodType, string>([
  [Result, 'Result'],
  [Progress, 'Progress'],
  [Resolution, 'Resolution'],
  [ProblemDetails, 'Problem'],
]);

/** As `input`, so that answers stay open to fields that a later version adds. */
function jsonSchemaOf(schema: z.ZodType) {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return rest;
}

function contentOf(schema: z.ZodType | string, type = 'application/json') {
  if (typeof schema === 'string') return { [schema]: {} };
  const name = NAMED.get(schema);
  return { [type]: { schema: name ? { $ref: `#/components/schemas/${name}` } : jsonSchemaOf(schema) } };
}

function parametersOf(path: string, { query, waits }: Route) {
  const { properties = {}, required = [] } = query ? jsonSchemaOf(query) : {};
  const description = '`wait=N`: the seconds to wait for the result, up to 300';
  return [
    ...path
      .matchAll(/\{(\w+)\}/g)
      .map(([, name]) => ({ name, in: 'path', required: true, schema: { type: 'string' } })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
    ...(waits ? [{ name: 'Prefer', in: 'header', description, schema: { type: 'string' } }] : []),
  ];
}

function operationOf(tag: string, method: string, path: string, route: Route) {
  const { summary, scope, body, answer, waits, also = {} } = route;
  const words = `${method} ${path.replace('/v1', '').replaceAll('{', 'by ')}`.match(/[a-z]+/g) ?? [];
  return {
    operationId: words.join('_'),
    summary,
    tags: [tag],
    security: scope === false ? [] : [{ token: scope ? [scope] : [] }],
    parameters: parametersOf(path, route),
    ...(body && { requestBody: { required: !body.safeParse({}).success, content: contentOf(body) } }),
    responses: {
      ...(answer
        ? { 200: { description: 'The answer', content: contentOf(answer) } }
        : { 204: { description: 'Done' } }),
      ...(waits === 'progress' && {
        202: { description: 'The request is taken, and runs or awaits approval', content: contentOf(Progress) },
      }),
      ...Object.fromEntries(Object.entries(also).map(([status, description]) => [status, { description }])),
      default: { $ref: '#/components/responses/Problem' },
    },
  };
}

export function openapi(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, routes] of Object.entries(ROUTES)) {
    for (const [address, route] of Object.entries(routes)) {
      const [method = '', path = ''] = address.split(' ');
      (paths[path] ??= {})[method.toLowerCase()] = operationOf(tag, method.toLowerCase(), path, route);
    }
  }
  return {
    openapi: '3.1.0',
    info: infoFor(
      'Agent-Reach over HTTP',
      'The HTTP status says whether a request was taken; `status` says how it ended.',
    ),
    servers: [{ url: '/' }],
    tags: Object.keys(ROUTES).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' } },
      schemas: Object.fromEntries(NAMED.entries().map(([schema, name]) => [name, jsonSchemaOf(schema)])),
      responses: {
        Problem: {
          description: 'The request was not taken',
          content: contentOf(ProblemDetails, 'application/problem+json'),
        },
      },
    },
  };
}
