import type { Feature } from '@reach/service';
import { Listings } from './listings.ts';
import { ToolsController } from './tools.controller.ts';

export const tools: Feature = { controllers: [ToolsController], providers: [Listings] };
