import { type DraftFinding, escapePointer, isObject, type TenantDefinition } from '@reach/contracts';
import type { z } from 'zod';
import { runChecks, subjectOf } from '../checks/all.ts';
import { type Path, type Place, withoutRepeats } from '../finding.ts';
import { explainIssues } from '../schema-issues.ts';
import { checkVersions } from './versions.rules.ts';

const MAX_LISTED = 20;

const pointerTo = (path: Path) => path.map((step) => `/${escapePointer(String(step))}`).join('');

export function describeErrors(findings: DraftFinding[]): string {
  const errors = findings.filter(({ severity }) => severity === 'error');
  const lines = errors.slice(0, MAX_LISTED).map(({ subject, message }) => `${subject}: ${message}`);
  return [...lines, ...(errors.length > MAX_LISTED ? [`and ${errors.length - MAX_LISTED} more`] : [])].join('\n');
}

/** A definition, or some of one, that came without files; or else the ways in which it doesn't fit. */
export function parseDraft<T extends object>(schema: z.ZodType<T>, given: Record<string, unknown>): T | DraftFinding[] {
  const parsed = schema.safeParse(given, { reportInput: true });
  if (parsed.success) return parsed.data;
  return parsed.error.issues.flatMap((issue) => {
    const [part = 'definition', index] = issue.path;
    const item: unknown = typeof index === 'number' ? (given[String(part)] as unknown[])[index] : undefined;
    const name = isObject(item) && typeof item.name === 'string' ? item.name : `#${Number(index) + 1}`;
    const subject = item === undefined ? String(part) : `${String(part).replace(/s$/, '')} ${name}`;
    return explainIssues([{ ...issue, path: issue.path.slice(item === undefined ? 1 : 2) }]).map(
      ({ path, message }): DraftFinding => ({ severity: 'error', subject, path: pointerTo(path), message }),
    );
  });
}

/** All of `reach check`, and with `versions` the rules on versions too. */
export async function checkDraft(
  tenant: string,
  definition: TenantDefinition,
  versions?: { current?: TenantDefinition; published: Map<string, string> },
): Promise<DraftFinding[]> {
  const findings: DraftFinding[] = [];
  const placeOf = (subject: string): Place => ({
    error: (path, message) => void findings.push({ severity: 'error', subject, path: pointerTo(path), message }),
    warn: (path, message) => void findings.push({ severity: 'warning', subject, path: pointerTo(path), message }),
    describe: () => subject,
  });
  const subject = subjectOf(tenant, definition, {
    settings: placeOf('settings'),
    backends: placeOf('backends'),
    domains: placeOf('domains'),
    channels: placeOf('channels'),
    tools: definition.tools.map(({ name }) => placeOf(`tool ${name}`)),
    flows: definition.flows.map(({ name }) => placeOf(`flow ${name}`)),
  });
  await runChecks(subject);
  if (versions) await checkVersions(subject, versions.current, versions.published);
  return withoutRepeats(findings);
}
