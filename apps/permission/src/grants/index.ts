import type { Feature } from '@reach/service';
import { AuthorizeHandler } from './authorize.handler.ts';

export const grants: Feature = { controllers: [AuthorizeHandler] };
