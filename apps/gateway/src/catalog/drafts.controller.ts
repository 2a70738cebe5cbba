import { applyDecorators, Controller, Header, HttpCode, Post, Req } from '@nestjs/common';
import { CatalogStore } from '@reach/catalog';
import {
  AdditionsBody,
  ADMIN_SCOPE,
  ApplyBody,
  type Caller,
  ImportBody,
  MAX_DOCUMENT_BYTES,
  Problem,
  RollbackBody,
  stringifyJson,
  TenantDefinition,
  tooLarge,
} from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { changeAdditions, importOpenApi, keepingAdditions, parseDraft, Unimportable } from '@reach/workspace';
import type { FastifyRequest } from 'fastify';
import { posix } from 'node:path';
import { traced } from '../access/routes.ts';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';
import { Publications } from './publications.ts';

const Answers = (path: string) =>
  applyDecorators(Post(path), HttpCode(200), Header('content-type', 'application/json'));

const Whole = TenantDefinition.strict();
const ToolsAndBackends = TenantDefinition.pick({ tools: true, backends: true });

const tracedJson = async (request: FastifyRequest, work: (trace: Trace) => Promise<object>): Promise<string> =>
  stringifyJson(await traced(request, work));

const describe = (environment: string | undefined) =>
  environment ? `the environment "${environment}"` : 'no environment';

@Controller('v1/catalog')
@Authenticated(ADMIN_SCOPE)
export class DraftsController {
  constructor(
    private readonly store: CatalogStore,
    private readonly publications: Publications,
  ) {}

  @Answers('apply')
  apply(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    const body = readBody(request, ApplyBody);
    const { environment } = this.store;
    if (body.environment !== environment) {
      const facts = `This revision was built for ${describe(body.environment)}, and the installation has ${describe(environment)}.`;
      throw new Problem('conflict', `${facts} Nothing was published.`);
    }
    return tracedJson(request, (trace) =>
      this.publications.publish(caller, 'apply', body, trace, async (current) => {
        const definition = parseDraft(Whole, body.definition);
        return Array.isArray(definition) ? definition : keepingAdditions(definition, body.prune ? undefined : current);
      }),
    );
  }

  @Answers('additions')
  add(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    const body = readBody(request, AdditionsBody);
    return tracedJson(request, (trace) =>
      this.publications.publish(caller, 'additions', body, trace, async (current) => {
        if (!current) throw new Problem('not_found', 'The tenant has no catalog to add to. Apply a workspace first.');
        const more = parseDraft(ToolsAndBackends, body);
        return Array.isArray(more) ? more : changeAdditions(current, { ...more, grants: body.grants }, body.remove);
      }),
    );
  }

  @Answers('rollback')
  rollBack(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<string> {
    const body = readBody(request, RollbackBody);
    return tracedJson(request, (trace) =>
      this.publications.publish(caller, 'rollback', body, trace, async (current) => {
        const number = body.to ?? current?.parent;
        if (!number) throw new Problem('conflict', 'There is no earlier revision to go back to.');
        const earlier = await this.publications.find(caller.tenant, number);
        if (!earlier) throw new Problem('not_found', `The history has no #${number}.`);
        return earlier;
      }),
    );
  }

  /** It publishes nothing, and reads nothing but the request. */
  @Answers('imports/openapi')
  async importOpenApi(@Req() request: FastifyRequest): Promise<string> {
    const { document: text, name, files, ...options } = readBody(request, ImportBody);
    const bytes = Object.values(files).reduce((sum, file) => sum + Buffer.byteLength(file), Buffer.byteLength(text));
    if (bytes > MAX_DOCUMENT_BYTES) throw tooLarge(MAX_DOCUMENT_BYTES);
    const uploaded = new Map(Object.entries(files).map(([path, file]) => [posix.normalize(path), file]));
    try {
      return stringifyJson(await importOpenApi({ name, text, read: (path) => uploaded.get(path) }, options));
    } catch (error) {
      throw error instanceof Unimportable ? new Problem('invalid_request', error.message) : error;
    }
  }
}
