import type { Type } from '@nestjs/common';
import { catalogSchema, switchesSchema } from '@reach/catalog';
import type { ServiceName } from '@reach/contracts';
import type { Schema } from '@reach/database';
import { ExecutorModule, ledgerSchema } from '@reach/executor';
import { GatewayModule, pendingSchema } from '@reach/gateway';
import { identitySchema } from '@reach/identity';
import { PermissionModule } from '@reach/permission';
import { RouterModule } from '@reach/router';

export const MODULES: Record<ServiceName, Type> = {
  router: RouterModule,
  permission: PermissionModule,
  executor: ExecutorModule,
  gateway: GatewayModule,
};

/** Whichever process starts first migrates them all, because services read each other's views. */
export const SCHEMAS: Schema[] = [identitySchema, catalogSchema, switchesSchema, ledgerSchema, pendingSchema];
