import { didYouMean, propertiesOf, SUMMARY_EXPRESSIONS, type Tool } from '@reach/catalog';
import { isObject, type Json, pointerSegments } from '@reach/contracts';
import type { Path, Place } from '../finding.ts';
import { checkExpression } from './subject.ts';

/** What is amiss with a pointer, as far as the schema's own `properties` can tell. */
function doubtAbout(schema: Json | undefined, names: string[]): string | undefined {
  const [name, ...rest] = names;
  if (!isObject(schema) || !name) return undefined;
  if (schema.items) return doubtAbout(schema.items, name === '*' ? rest : names);
  const properties = propertiesOf(schema);
  if (Object.hasOwn(properties, name)) return doubtAbout(properties[name], rest);
  const known = Object.keys(properties);
  return known.length ? `the output schema has no "${name}"${didYouMean(name, known)}` : undefined;
}

export function checkView({ manifest: { view, output_schema: schema } }: Tool, place: Place): void {
  if (!view) return;
  const pointers = (view.fields ?? []).map((pointer, index): [Path, string] => [['fields', index], pointer]);
  for (const end of ['first', 'last'] as const)
    for (const pointer of Object.keys(view[end])) pointers.push([[end, pointer], pointer]);
  for (const [name, figure] of Object.entries(view.summary)) {
    if (typeof figure === 'string') checkExpression(SUMMARY_EXPRESSIONS, figure, place, ['view', 'summary', name]);
    else pointers.push([['summary', name], Object.values(figure).join()]);
  }
  for (const [path, pointer] of pointers) {
    const doubt = doubtAbout(schema, pointerSegments(pointer));
    if (doubt) place.warn(['view', ...path], `view: ${pointer} may lead nowhere: ${doubt}`);
  }
  for (const pointer of Object.keys(view.last).filter((one) => Object.hasOwn(view.first, one)))
    place.error(['view', 'last', pointer], `view: ${pointer} can't be in both first and last`);
}
