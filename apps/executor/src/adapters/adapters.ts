import { Inject, Injectable, Optional } from '@nestjs/common';
import { AddressRule, Secrets } from '@reach/catalog';
import type { Backend } from '@reach/contracts';
import type { Adapter } from './adapter.ts';
import { DocumentsAdapter } from './documents/documents.ts';
import { FunctionAdapter } from './function/function.client.ts';
import { HttpAdapter } from './http/http.client.ts';
import { McpAdapter } from './mcp/mcp.client.ts';
import { MockAdapter } from './mock.ts';
import { SoapAdapter } from './soap/soap.client.ts';
import { SqlAdapter } from './sql/sql.client.ts';
import { Surroundings } from './surroundings.ts';

/** Provide it as true to answer every call from its manifest's schema. */
export const MOCK_BACKENDS = Symbol('mock backends');

@Injectable()
export class Adapters {
  constructor(
    private readonly addresses: AddressRule,
    private readonly secrets: Secrets,
    @Optional() @Inject(MOCK_BACKENDS) private readonly mock?: boolean,
  ) {}

  open(tenant: string, backend: Backend): Adapter {
    // Documents reach nothing, so they need no mock.
    if (backend.type === 'documents') return new DocumentsAdapter();
    if (this.mock) return new MockAdapter();
    const around = new Surroundings(tenant, this.secrets, this.addresses);
    switch (backend.type) {
      case 'http':
        return new HttpAdapter(backend, around);
      case 'soap':
        return new SoapAdapter(backend, around);
      case 'sql':
        return new SqlAdapter(backend, around);
      case 'mcp':
        return new McpAdapter(backend, around);
      case 'function':
        return new FunctionAdapter(backend, around);
    }
  }
}
