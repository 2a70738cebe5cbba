import { oncePer } from '@reach/runtime';
import type { Tool } from './tool.ts';

/** A pattern is a name, or the start of one followed by `*`. */
export const isNamedBy = (patterns: string[], name: string): boolean =>
  patterns.some((pattern) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern));

const domainsOf = oncePer(({ name, revision }: Tool) =>
  Object.entries(revision.definition.domains)
    .filter(([, { tools }]) => isNamedBy(tools, name))
    .sort(([nameA, a], [nameB, b]) => b.priority - a.priority || (nameA < nameB ? -1 : 1)),
);

/** Of the domains that list the tool, the one with the highest priority; of equals, the first by name. */
export const domainOf = (tool: Tool): string | undefined => domainsOf(tool)[0]?.[0];
