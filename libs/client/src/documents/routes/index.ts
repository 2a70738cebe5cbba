import type { Routes } from '../route.ts';
import { mcp, requests, service } from './agents.ts';

/** Every route, by tag. A test fails if the gateway serves one that isn't here. */
export const ROUTES: Record<string, Routes> = { requests, mcp, service };
