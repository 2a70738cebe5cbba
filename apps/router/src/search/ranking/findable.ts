import type { Tool } from '@reach/catalog';
import type { ToolManifest } from '@reach/contracts';

/** What search reads of a tool. */
export interface Findable extends Pick<Tool, 'name' | 'alias' | 'inputSchema'> {
  manifest: Pick<ToolManifest, 'description' | 'examples' | 'not_for'>;
}
