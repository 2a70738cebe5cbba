import { Inject, Injectable, Optional } from '@nestjs/common';
import { AddressRule } from '@reach/catalog';
import type { Backend } from '@reach/contracts';
import type { Adapter } from './adapter.ts';
import { HttpAdapter } from './http/http.client.ts';
import { MockAdapter } from './mock.ts';

/** Provide it as true to answer every call from its manifest's schema. */
export const MOCK_BACKENDS = Symbol('mock backends');

@Injectable()
export class Adapters {
  constructor(
    private readonly addresses: AddressRule,
    @Optional() @Inject(MOCK_BACKENDS) private readonly mock?: boolean,
  ) {}

  open(_tenant: string, backend: Backend): Adapter {
    return this.mock ? new MockAdapter() : new HttpAdapter(backend, this.addresses);
  }
}
