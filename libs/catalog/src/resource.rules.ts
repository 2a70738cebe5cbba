import { type DecidedCall, digest, type GrantedCall, isObject, type JsonObject } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { Template } from './template.ts';
import type { Tool } from './tool.ts';

/** Resources are indexed, and an index entry has a size limit. */
const MAX_RESOURCE_LENGTH = 400;

const templateOf = oncePer((tool: Tool) => new Template(tool.manifest.resource ?? ''));

/** What the backend is given: the caller's arguments and the injected ones. */
export const fullArguments = (call: GrantedCall): JsonObject => ({ ...call.arguments, ...call.grant.injected });

/** What a call acts on, such as order/A-000017, if its manifest says. */
export function resourceOf(tool: Tool, call: DecidedCall): string | undefined {
  if (!tool.manifest.resource) return undefined;
  const template = templateOf(tool);
  const args = 'grant' in call ? fullArguments(call) : call.arguments;
  // A refused call may lack what names its resource.
  if (!isObject(args) || ('refusal' in call && !template.names.every((name) => Object.hasOwn(args, name))))
    return undefined;
  const resource = template.render(args);
  return resource.length > MAX_RESOURCE_LENGTH
    ? `${resource.slice(0, MAX_RESOURCE_LENGTH)}~${digest(resource)}`
    : resource;
}
