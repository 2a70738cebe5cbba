import type { Feature } from '@reach/service';
import { memorySchema } from './memory.schema.ts';
import { MemoryStore } from './memory.store.ts';
import { MemoryRetention } from './retention.ts';
import { UpkeepStore } from './upkeep.store.ts';

export const storage: Feature = { providers: [MemoryRetention, MemoryStore, UpkeepStore], schemas: [memorySchema] };
