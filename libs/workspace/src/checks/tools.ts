import { Template, type Tool } from '@reach/catalog';
import type { Place } from '../finding.ts';
import { checkArgumentsExist, type Subject } from './subject.ts';

function checkNames({ tools }: Subject): void {
  const taken = new Map<string, { tool: Tool; place: Place }>();
  for (const { tool, place } of tools) {
    if (tool.alias.startsWith('reach_'))
      place.error(['name'], 'names that start with "reach." or "reach_" are kept for built-in tools');
    const other = taken.get(tool.alias);
    if (!other) taken.set(tool.alias, { tool, place });
    else if (other.tool.name === tool.name)
      place.error(['name'], `"${tool.name}" is already defined at ${other.place.describe()}`);
    else
      place.error(
        ['name'],
        `"${tool.name}" has the same alias, ${tool.alias}, as "${other.tool.name}" at ${other.place.describe()}`,
      );
  }
}

function checkSchemas(tool: Tool, place: Place): void {
  if (tool.manifest.input_schema.type !== 'object')
    place.error(['input_schema', 'type'], 'input_schema must have type: object');
  for (const [field, compile] of Object.entries({
    input_schema: () => tool.validateInput,
    output_schema: () => tool.validateOutput,
  })) {
    try {
      compile();
    } catch (error) {
      // Ajv lists every way in which the schema could have been valid; the first says enough.
      const [reason = ''] = (error as Error).message.replace('schema is invalid: ', '').split(', data/');
      const path = /^data\/(\S+)/.exec(reason)?.[1]?.split('/') ?? [];
      place.error([field, ...path], `${field} is not a valid JSON Schema: ${reason.replace(/^data\//, '')}`);
    }
  }
}

function checkHttp(tool: Tool, place: Place): void {
  const { http } = tool.manifest;
  if (!http) return;
  checkArgumentsExist(tool, new Template(http.path).names, place, ['http', 'path']);
  if (!tool.isWrite && http.method !== 'GET' && http.method !== 'POST') {
    place.error(['http', 'method'], `a ${http.method} changes something, so the tool's category must be write`);
  }
}

export function checkTools(subject: Subject): void {
  checkNames(subject);
  for (const { tool, place } of subject.tools) {
    checkSchemas(tool, place);
    checkHttp(tool, place);
  }
}
