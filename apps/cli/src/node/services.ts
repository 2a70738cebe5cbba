import { catalogSchema, switchesSchema } from '@reach/catalog';
import type { ServiceName } from '@reach/contracts';
import type { Schema } from '@reach/database';
import { delivery } from '@reach/delivery';
import { executor } from '@reach/executor';
import { gateway } from '@reach/gateway';
import { identitySchema } from '@reach/identity';
import { memory } from '@reach/memory';
import { permission } from '@reach/permission';
import { router } from '@reach/router';
import type { Service } from '@reach/service';

export const MODULES: Record<ServiceName, Service> = { router, permission, executor, memory, delivery, gateway };

/** Whichever process starts first migrates them all, because services read each other's views. */
export const SCHEMAS: Schema[] = [
  identitySchema,
  catalogSchema,
  switchesSchema,
  ...Object.values(MODULES).flatMap(({ schemas }) => schemas),
];
