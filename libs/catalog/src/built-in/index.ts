import { REQUEST_TOOLS } from './requests.ts';

export * from './requests.ts';

export const BUILT_IN_TOOLS = [...REQUEST_TOOLS];
