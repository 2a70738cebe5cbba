import type { Feature } from '@reach/service';
import { McpCalls } from './mcp-calls.ts';
import { McpController } from './mcp.controller.ts';
import { openFlowsSchema, OpenFlowsStore } from './open-flows.store.ts';
import { OpenFlows } from './open-flows.ts';
import { ResourceMetadataController } from './resource-metadata.controller.ts';

export const mcp: Feature = {
  controllers: [McpController, ResourceMetadataController],
  providers: [McpCalls, OpenFlows, OpenFlowsStore],
  schemas: [openFlowsSchema],
};
