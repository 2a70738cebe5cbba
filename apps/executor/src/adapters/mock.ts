import type { Json } from '@reach/contracts';
import { sample } from 'openapi-sampler';
import { type Adapter, type Answer, type BackendRequest, ok } from './adapter.ts';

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
