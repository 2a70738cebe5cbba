import type { DynamicModule, Provider, Type } from '@nestjs/common';
import type { Schema } from '@reach/database';

/** One folder's share of a service. */
export interface Feature {
  controllers?: Type[];
  providers?: Provider[];
  schemas?: Schema[];
}

export interface Service extends DynamicModule {
  schemas: Schema[];
}

/** One Nest module, so that the features of a service can inject each other's providers. */
export const defineService = (module: Type, features: Feature[]): Service => ({
  module,
  controllers: features.flatMap(({ controllers = [] }) => controllers),
  providers: features.flatMap(({ providers = [] }) => providers),
  schemas: features.flatMap(({ schemas = [] }) => schemas),
});
