import { z } from 'zod';

export interface Route {
  summary: string;
  /** The scope that the token must hold, or `false` if no token is needed. By default any token will do. */
  scope?: string | false;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** The body of a 200. A text is the media type of a body that isn't JSON; without either the status is 204. */
  answer?: z.ZodType | string;
  /** It takes `Prefer: wait=N`. With `progress` it may answer 202. */
  waits?: 'progress' | true;
  /** Further statuses, and what each means. */
  also?: Record<number, string>;
}

/** Routes by method and path, such as `GET /v1/requests/{id}`. */
export type Routes = Record<`${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`, Route>;

export const needing = (scope: string, routes: Routes): Routes =>
  Object.fromEntries(Object.entries(routes).map(([address, route]) => [address, { ...route, scope }]));

export const AnyObject = z.looseObject({});
