import type { Feature } from '@reach/service';
import { ledgerSchema } from './ledger.schema.ts';
import { LedgerStore } from './ledger.store.ts';
import { Ledger } from './ledger.ts';
import { LedgerRetention } from './retention.ts';

export const ledger: Feature = { providers: [Ledger, LedgerRetention, LedgerStore], schemas: [ledgerSchema] };
