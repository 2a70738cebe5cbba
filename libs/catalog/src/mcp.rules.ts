import { digest } from '@reach/contracts';

interface UpstreamTool {
  inputSchema: object;
  outputSchema?: object;
  annotations?: { readOnlyHint?: boolean };
}

/**
 * What is pinned of an upstream tool. A read that became a write would be retried and never approved, so its kind is
 * there for people to see. Its description is not: agents get only the manifest's.
 */
export const mcpFingerprint = ({ inputSchema, outputSchema, annotations }: UpstreamTool): string =>
  `${annotations?.readOnlyHint ? 'read' : 'write'}:${digest(inputSchema, outputSchema ?? null)}`;
