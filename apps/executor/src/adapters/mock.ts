import type { Json } from '@reach/contracts';
import { sample } from 'openapi-sampler';
import type { Adapter, Answer, BackendRequest } from './adapter.ts';

const ok = (body: Json): Answer => ({ status: 200, headers: {}, body });

/** Answers with an example of the tool's output schema, and reaches nothing. */
export class MockAdapter implements Adapter {
  readonly endpoints = ['mock'];

  check = () => [];

  async send(_endpoint: string, { tool }: BackendRequest): Promise<Answer> {
    const schema = tool.manifest.output_schema;
    return ok(schema ? (sample(schema, { quiet: true }, schema) as Json) : {});
  }

  probe = async () => ok(null);

  close = async () => {};
}
