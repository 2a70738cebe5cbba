import type { Feature } from '@reach/service';
import { Memories } from './memories.ts';
import { MemoryToolsHandler } from './tools.handler.ts';

export const memories: Feature = { controllers: [MemoryToolsHandler], providers: [Memories] };
