import type { Feature } from '@reach/service';
import { DocumentsController } from './documents.controller.ts';
import { Listings } from './listings.ts';
import { ToolsController } from './tools.controller.ts';

export const tools: Feature = { controllers: [DocumentsController, ToolsController], providers: [Listings] };
