import {
  didYouMean,
  faultInTemplate,
  OUTPUT_EXPRESSIONS,
  OUTPUT_VARIABLES,
  policyDomainOf,
  requiredOf,
  type Revision,
  SchemaCompiler,
} from '@reach/catalog';
import type { Mapping, OutputAdapter, Shape } from '@reach/contracts';
import type { Path, Place } from '../finding.ts';
import { checkExpression } from './subject.ts';

export const failAt = (place: Place, path: Path, message: string): void =>
  place.error(path, `${path.map(String).join('.')}: ${message}`);

export function checkTemplate(source: string | undefined, variables: object, place: Place, path: Path): void {
  const fault = source && faultInTemplate(source, Object.keys(variables));
  if (fault) failAt(place, path, `not a valid template: ${fault}`);
}

function checkMapping(mapping: Mapping, place: Place, parent: Path): void {
  for (const [name, value] of Object.entries(mapping)) {
    const path = [...parent, name];
    if (typeof value === 'string') checkExpression(OUTPUT_EXPRESSIONS, value, place, path);
    else if (typeof value.$text === 'string') checkTemplate(value.$text, OUTPUT_VARIABLES, place, path);
    else checkMapping(value as Mapping, place, path);
  }
}

function checkShape({ template, mapping }: Shape, adapter: OutputAdapter, place: Place, path: Path): void {
  if (!template === !mapping) return failAt(place, path, 'needs a template or a mapping, and not both');
  if (!mapping !== !adapter.mapping) failAt(place, path, 'must be a template or a mapping as its output is');
  checkTemplate(template, OUTPUT_VARIABLES, place, [...path, 'template']);
  if (!mapping) return;
  checkMapping(mapping, place, [...path, 'mapping']);
  for (const field of requiredOf(adapter.schema ?? {}).filter((name) => !Object.hasOwn(mapping, name))) {
    failAt(place, [...path, 'mapping'], `must give "${field}", which the schema requires`);
  }
}

export function checkOutputs({ definition, tools }: Revision, place: Place): void {
  const domains = new Set([...Object.keys(definition.domains), ...tools.map(policyDomainOf)]);
  for (const [name, adapter] of Object.entries(definition.channels.outputs)) {
    checkShape(adapter, adapter, place, ['outputs', name]);
    for (const [domain, shape] of Object.entries(adapter.domains)) {
      const path = ['outputs', name, 'domains', domain];
      if (!domains.has(domain)) place.warn(path, `there is no domain "${domain}"${didYouMean(domain, domains)}`);
      checkShape(shape, adapter, place, path);
    }
    try {
      if (adapter.schema) new SchemaCompiler().compile(adapter.schema);
    } catch (error) {
      const [reason] = (error as Error).message.split(', data/');
      failAt(place, ['outputs', name, 'schema'], `not a valid JSON Schema: ${reason}`);
    }
  }
}
