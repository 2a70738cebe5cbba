import type { Routes } from '../route.ts';
import { access } from './access.ts';
import { mcp, requests, service } from './agents.ts';
import { catalog } from './catalog.ts';
import { overview, webConsole } from './console.ts';
import { notifications } from './notifications.ts';
import { operations } from './operations.ts';
import { runs } from './runs.ts';

/** Every route, by tag. A test fails if the gateway serves one that isn't here. */
export const ROUTES: Record<string, Routes> = {
  requests,
  mcp,
  runs,
  access,
  notifications,
  catalog,
  operations,
  overview,
  console: webConsole,
  service,
};
