import { mapSubschemas, propertiesOf, requiredOf, valueAt } from '@reach/catalog';
import { digest, isObject, type Json, type JsonObject, stringifyJson } from '@reach/contracts';

const ANNOTATIONS = /^(title|description|default|examples?|deprecated|\$comment|x-.*)$/;
const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
/** Whether one of these takes all that another takes can't be worked out, so any difference counts. */
const OPAQUE = `pattern format multipleOf uniqueItems not if then else contains prefixItems patternProperties
  propertyNames dependentRequired dependentSchemas dependencies unevaluatedProperties unevaluatedItems`.split(/\s+/);
const MAX_COMPARISONS = 20_000;

/** What a schema accepts, without its prose and whatever the order of its lists. */
export function essenceOf(schema: Json): Json {
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema)
    .filter(([keyword]) => !ANNOTATIONS.test(keyword))
    .map(([keyword, value]): [string, Json] => [
      keyword,
      ['required', 'enum', 'type'].includes(keyword)
        ? [value]
            .flat()
            .map((one) => stringifyJson(one))
            .sort()
        : value,
    ]);
  return mapSubschemas(Object.fromEntries(kept), essenceOf);
}

const valuesOf = (schema: JsonObject) =>
  ('const' in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined)?.map((one) =>
    stringifyJson(one),
  );

const typesOf = ({ type }: JsonObject) => (type === undefined ? undefined : ([type].flat() as string[]));

function variantsOf({ anyOf, oneOf }: JsonObject): Json[] | undefined {
  const variants = anyOf ?? oneOf;
  return Array.isArray(variants) ? variants : undefined;
}

/** Finds what one schema lets a sender send that another does not let a receiver take. */
class Comparison {
  private readonly open = new Map<JsonObject, Set<JsonObject>>();
  private readonly extended = new Map<JsonObject, JsonObject>();
  private left = MAX_COMPARISONS;

  constructor(
    private readonly roots: { sent: JsonObject; taken: JsonObject },
    private readonly side: 'input' | 'output',
  ) {}

  gaps(givenSent: Json | undefined, givenTaken: Json | undefined, path: string): string[] {
    if (givenSent === false || givenTaken === undefined || givenTaken === true) return [];
    const where = `${this.side === 'input' ? 'the arguments' : 'the output'}${path && ` at ${path}`}`;
    if (givenTaken === false) return [`${where}: ${this.side === 'input' ? 'no longer taken' : 'may hold more'}`];
    const [sent, taken] = [this.resolve(givenSent, 'sent'), this.resolve(givenTaken, 'taken')];
    // A schema that contains itself is being compared further up already.
    const open = this.open.getOrInsertComputed(sent, () => new Set<JsonObject>());
    if (open.has(taken)) return [];
    if (this.left-- <= 0) return ['the schemas differ too widely to compare'];
    open.add(taken);
    const gaps = [
      ...this.ownGaps(sent, taken).map((gap) => `${where}: ${gap}`),
      ...this.fieldGaps(sent, taken, path, where),
      ...this.gaps(sent.items, taken.items, `${path}/*`),
      ...this.composedGaps(sent, taken, path, where),
    ];
    if (gaps.length) open.delete(taken);
    return [...new Set(gaps)];
  }

  private resolve(schema: Json | undefined, root: 'sent' | 'taken'): JsonObject {
    if (!isObject(schema)) return {};
    const target = typeof schema.$ref === 'string' ? valueAt(this.roots[root], schema.$ref) : undefined;
    if (!isObject(target)) return schema;
    const { $ref: _ref, $defs: _defs, ...beside } = schema;
    if (Object.keys(beside).every((keyword) => ANNOTATIONS.test(keyword))) return target;
    return this.extended.getOrInsertComputed(schema, () => ({ ...target, ...beside }));
  }

  private ownGaps(sent: JsonObject, taken: JsonObject): string[] {
    const [before, after] = this.side === 'input' ? [sent, taken] : [taken, sent];
    const show = (value: Json | undefined) => (value === undefined ? 'unset' : stringifyJson(value));
    const changed = (keyword: string) => `${keyword} was ${show(before[keyword])} and is ${show(after[keyword])}`;
    const gaps: string[] = [];
    const types = typesOf(taken);
    const isTaken = (type: string) => types?.includes(type) || (type === 'integer' && types?.includes('number'));
    if (types && !typesOf(sent)?.every(isTaken)) gaps.push(changed('type'));

    const values = valuesOf(taken);
    const others = values && (valuesOf(sent)?.filter((value) => !values.includes(value)) ?? ['any value']);
    if (others?.length) gaps.push(`${this.side === 'input' ? 'no longer takes' : 'may now be'} ${others.join(', ')}`);

    const isTighter = (keyword: string, sign: number) =>
      keyword in taken && !(sign * Number(sent[keyword]) >= sign * Number(taken[keyword]));
    const differs = (keyword: string) =>
      keyword in taken &&
      digest(essenceOf({ [keyword]: taken[keyword] ?? null })) !==
        digest(essenceOf({ [keyword]: sent[keyword] ?? null }));
    const keywords = [
      ...LOWER_BOUNDS.filter((keyword) => isTighter(keyword, 1)),
      ...UPPER_BOUNDS.filter((keyword) => isTighter(keyword, -1)),
      ...OPAQUE.filter(differs),
    ];
    return [...gaps, ...keywords.map(changed)];
  }

  private fieldGaps(sent: JsonObject, taken: JsonObject, path: string, where: string): string[] {
    const [sentFields, takenFields] = [propertiesOf(sent), propertiesOf(taken)];
    const isInput = this.side === 'input';
    const [before, after] = isInput ? [sentFields, takenFields] : [takenFields, sentFields];
    const isGone = (name: string) => Object.hasOwn(before, name) && !Object.hasOwn(after, name);
    return [
      ...Object.keys(before)
        .filter(isGone)
        .map((name) => `${where}: "${name}" is gone`),
      ...requiredOf(taken)
        .filter((name) => !requiredOf(sent).includes(name) && !isGone(name))
        .map((name) => `${where}: "${name}" ${isInput ? 'is now required' : 'may now be absent'}`),
      ...Object.keys(before).flatMap((name) =>
        isGone(name) ? [] : this.gaps(sentFields[name], takenFields[name], `${path}/${name}`),
      ),
      ...(isInput ? this.gaps(sent.additionalProperties, taken.additionalProperties, `${path}/*`) : []),
    ];
  }

  private composedGaps(sent: JsonObject, taken: JsonObject, path: string, where: string): string[] {
    const parts = [sent.allOf ?? []].flat();
    const gaps = [taken.allOf ?? []].flat().flatMap((part, index) => this.gaps(parts[index] ?? sent, part, path));
    const variants = variantsOf(taken);
    const isTaken = (one: Json) => variants?.some((variant) => !this.gaps(one, variant, path).length);
    if (variants && !(variantsOf(sent) ?? [sent]).every(isTaken)) gaps.push(`${where}: its alternatives have changed`);
    return gaps;
  }
}

/** The ways in which a call that was valid may no longer be. */
export const inputBreaks = (before: JsonObject, after: JsonObject): string[] =>
  new Comparison({ sent: before, taken: after }, 'input').gaps(before, after, '');

/** The ways in which an output may surprise whoever relied on the earlier schema. */
export const outputBreaks = (before: JsonObject = {}, after: JsonObject = {}): string[] =>
  new Comparison({ sent: after, taken: before }, 'output').gaps(after, before, '');
