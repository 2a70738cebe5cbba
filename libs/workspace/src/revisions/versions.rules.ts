import { Revision } from '@reach/catalog';
import { digest, type TenantDefinition, type ToolManifest } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { Subject } from '../checks/subject.ts';
import { inTurns } from '../turns.ts';
import { essenceOf, inputBreaks, outputBreaks } from './breaking.rules.ts';

/** What a version promises to callers. */
export interface Promised {
  manifest: ToolManifest;
  inputSchema: ToolManifest['input_schema'];
}

const MAX_REASONS = 5;

export const versionKey = ({ name, version }: ToolManifest): string => `${name}@${version}`;

/** Of the category and of what the schemas accept. Descriptions, policy and the way to the backend are no part of it. */
export const fingerprintOf = oncePer(({ manifest, inputSchema }: Promised) =>
  digest(manifest.category, essenceOf(inputSchema), essenceOf(manifest.output_schema ?? {})),
);

export function breaksBetween(before: Promised, after: Promised): string[] {
  if (fingerprintOf(before) === fingerprintOf(after)) return [];
  return [
    ...(before.manifest.category === after.manifest.category ? [] : [`it is now a ${after.manifest.category}`]),
    ...inputBreaks(before.inputSchema, after.inputSchema),
    ...outputBreaks(before.manifest.output_schema, after.manifest.output_schema),
  ];
}

/** The tenant's own tools, by name. */
export const promisesOf = oncePer((definition: TenantDefinition): Map<string, Promised> => {
  const own = new Set(definition.tools);
  const { tools } = new Revision('', '', definition);
  return new Map(tools.filter(({ manifest }) => own.has(manifest)).map((tool) => [tool.name, tool]));
});

function objectionTo(tool: Promised, current: Promised | undefined, published: string | undefined): string | undefined {
  const { name, version } = tool.manifest;
  const fingerprint = fingerprintOf(tool);
  const earlier = current?.manifest.version ?? version;
  if (current && fingerprintOf(current) === fingerprint && earlier === version) return undefined;

  const breaks = current ? breaksBetween(current, tool) : [];
  const [major = 0, minor = 0] = earlier.split('.').map(Number);
  const advice = breaks.length
    ? `the change breaks callers, so it needs version ${major + 1}.0.0 (${breaks.slice(0, MAX_REASONS).join('; ')})`
    : `give it a new version, such as ${major}.${minor + 1}.0`;
  const known = current && earlier === version ? fingerprintOf(current) : published;
  if (known !== undefined) {
    // Going back to a version as it was published is a rollback.
    if (known === fingerprint) return undefined;
    return `${name} ${version} is published with another schema (fingerprint ${known}, now ${fingerprint}): ${advice}`;
  }
  if (breaks.length && Number.parseInt(version, 10) <= major) return `${name} was ${earlier}: ${advice}`;
  const isLower = version.localeCompare(earlier, 'en', { numeric: true }) < 0;
  return isLower ? `${name} was ${earlier}, and a new version must be higher` : undefined;
}

/** Holds each tool to its current version, and to the fingerprints of versions that were `published` before. */
export async function checkVersions(
  { tools }: Subject,
  current?: TenantDefinition,
  published?: Map<string, string>,
): Promise<void> {
  for await (const { tool, place } of inTurns(tools)) {
    const objection = objectionTo(
      tool,
      current && promisesOf(current).get(tool.name),
      published?.get(versionKey(tool.manifest)),
    );
    if (objection) place.error(['version'], objection);
  }
}
