import { question } from './internal.ts';
import type { JsonObject } from './json.ts';
import type { ServiceName } from './names.ts';

export interface Person {
  tenant: string;
  user: string;
}

/** Every service that holds something about users answers these two. */
export const exportUser = (service: ServiceName) => question<Person, JsonObject>(service, 'export-user');

/** The answer counts what was blanked or deleted, by kind. */
export const eraseUser = (service: ServiceName) => question<Person, Record<string, number>>(service, 'erase-user');
