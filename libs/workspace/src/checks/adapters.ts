import { didYouMean, type Tool } from '@reach/catalog';
import type { Place } from '../finding.ts';
import { checkSql } from './sql.ts';
import { checkArgumentsExist, type Subject } from './subject.ts';

const BINDINGS = ['http', 'soap', 'sql', 'documents', 'mcp', 'function'] as const;

function checkBinding(tool: Tool, place: Place, { revision, backends }: Subject): void {
  const { backend } = tool.manifest;
  if (backends && !tool.backend) {
    place.error(
      ['backend'],
      `backends.yaml has no backend "${backend}"${didYouMean(backend, revision.backends.keys())}`,
    );
  }
  const type = tool.backend?.type;
  if (!type) return;
  if (!tool.manifest[type]) place.error([], `${type}: is required, because of the type of backend "${backend}"`);
  for (const other of BINDINGS.filter((name) => name !== type && tool.manifest[name])) {
    place.error([other], `${other}: does not apply, because the type of backend "${backend}" is ${type}`);
  }
  if (tool.isWrite && (type === 'sql' || type === 'documents')) {
    place.error(['category'], `a ${type} backend is read-only, so the tool's category must be read`);
  }
  if (type === 'documents') checkArgumentsExist(tool, ['query'], place, ['documents']);
}

function checkPagination(tool: Tool, place: Place): void {
  const { pagination, http } = tool.manifest;
  if (pagination && (!http || tool.isWrite)) place.error(['pagination'], 'only a read over http can have pagination');
}

/** A mask that leads nowhere hides nothing, and these outputs are not shaped like the backend's records. */
function checkMasks({ manifest: { mask, pagination, sql } }: Tool, place: Place): void {
  const list = pagination ? '/items' : sql && '/rows';
  for (const pointer of Object.keys(mask)) {
    if (list && !/^\/(\*|items|rows|next|fields)(\/|$)/.test(pointer))
      place.error(['mask', pointer], `mask: this tool's records are in ${list}, so ${pointer} would hide nothing`);
  }
}

export async function checkAdapters(subject: Subject): Promise<void> {
  for (const { tool, place } of subject.tools) {
    checkBinding(tool, place, subject);
    checkPagination(tool, place);
    checkMasks(tool, place);
    await checkSql(tool, place);
  }
}
