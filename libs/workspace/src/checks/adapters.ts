import { didYouMean, type Tool } from '@reach/catalog';
import type { Place } from '../finding.ts';
import type { Subject } from './subject.ts';

function checkBinding(tool: Tool, place: Place, { revision, backends }: Subject): void {
  const { backend } = tool.manifest;
  if (backends && !tool.backend) {
    place.error(
      ['backend'],
      `backends.yaml has no backend "${backend}"${didYouMean(backend, revision.backends.keys())}`,
    );
  }
  if (tool.backend && !tool.manifest[tool.backend.type]) {
    place.error([], `${tool.backend.type}: is required, because of the type of backend "${backend}"`);
  }
}

export function checkAdapters(subject: Subject): void {
  for (const { tool, place } of subject.tools) checkBinding(tool, place, subject);
}
