import type { Feature } from '@reach/service';
import { Departures } from './departures.ts';
import { McpCalls } from './mcp-calls.ts';
import { McpController } from './mcp.controller.ts';
import { ResourceMetadataController } from './resource-metadata.controller.ts';

export const mcp: Feature = {
  controllers: [McpController, ResourceMetadataController],
  providers: [Departures, McpCalls],
};
