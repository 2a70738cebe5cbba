import { digest } from '@reach/contracts';

/** What is pinned of an upstream tool. Its description is not: agents see only the manifest's. */
export const mcpFingerprint = (tool: { inputSchema: object; outputSchema?: object }): string =>
  digest(tool.inputSchema, tool.outputSchema ?? null);
