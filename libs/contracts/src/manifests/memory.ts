export const tenantMemory = {};
