import type { Feature } from '@reach/service';
import { BuiltIns } from './built-ins.ts';
import { RequestToolsHandler } from './request-tools.handler.ts';

export const builtIn: Feature = { controllers: [RequestToolsHandler], providers: [BuiltIns] };
