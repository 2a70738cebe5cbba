import { defineService } from '@reach/service';
import { access } from './access/index.ts';
import { asks } from './asks/index.ts';
import { catalog } from './catalog/index.ts';
import { webConsole } from './console/index.ts';
import { doctor } from './doctor/index.ts';
import { mcp } from './mcp/index.ts';
import { notifications } from './notifications/index.ts';
import { operations } from './operations/index.ts';
import { overview } from './overview/index.ts';
import { privacy } from './privacy/index.ts';
import { requests } from './requests/index.ts';
import { tools } from './tools/index.ts';

export { ConsoleSessions } from './console/sessions.ts';
export { ProblemFilter } from './http/problem.filter.ts';
export { createHttpAdapter } from './http/server.ts';

class GatewayModule {}

export const gateway = defineService(GatewayModule, [
  access,
  asks,
  catalog,
  doctor,
  mcp,
  notifications,
  operations,
  overview,
  privacy,
  requests,
  tools,
  webConsole,
]);
