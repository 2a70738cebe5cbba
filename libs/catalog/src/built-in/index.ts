import { MEMORY_TOOLS } from './memory.ts';
import { NOTIFY_TOOLS } from './notify.ts';
import { PAGE_TOOLS } from './pages.ts';
import { REQUEST_TOOLS } from './requests.ts';
import { SEARCH_TOOLS } from './search.ts';

export * from './memory.ts';
export * from './notify.ts';
export * from './pages.ts';
export * from './requests.ts';
export * from './search.ts';

export const BUILT_IN_TOOLS = [...SEARCH_TOOLS, ...REQUEST_TOOLS, ...PAGE_TOOLS, ...MEMORY_TOOLS, ...NOTIFY_TOOLS];
