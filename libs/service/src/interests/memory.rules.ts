import type { Revision } from '@reach/catalog';
import type { Ended } from '@reach/contracts';

/** Built-in tools are left out: a turn that quoted a memory would outlive its being forgotten. */
export const concernsMemory = ({ request }: Ended, revision: Revision): boolean =>
  request.session !== undefined &&
  revision.settings.memory.record_sessions &&
  !(request.tool !== undefined && revision.findTool(request.tool)?.isBuiltIn);
