import { ACCESS_EXPRESSIONS, ACCESS_VARIABLES, didYouMean, Expressions, propertiesOf, type Tool } from '@reach/catalog';
import { isObject, type Json } from '@reach/contracts';
import { Cache } from '@reach/runtime';
import type { Path, Place } from '../finding.ts';

const CEL_TYPES: Record<string, string> = { string: 'string', boolean: 'bool', array: 'list', object: 'map' };

const GIVES = { anything: [], condition: ['bool'], amount: ['double', 'int', 'string'] };
const NO_NUMBER = /\b(string|bool|list|map)\b/;

// Making one costs far more than a check, and tools mostly share their arguments' types.
const environments = new Cache<string, Expressions<object>>({ max: 200 });

const environmentOf = (variables: object) =>
  environments.getOrInsertComputed(JSON.stringify(variables), () => new Expressions<object>(variables));

function celType(schema: Json | undefined, number: string): string {
  const type = isObject(schema) && typeof schema.type === 'string' ? schema.type : '';
  return type === 'number' || type === 'integer' ? number : (CEL_TYPES[type] ?? 'dyn');
}

/** Reports an expression that no call of the tool could evaluate: by its syntax, its arguments or their types. */
export function checkRuleOnCall(
  tool: Tool,
  source: string | undefined,
  place: Place,
  path: Path,
  gives: keyof typeof GIVES = 'anything',
  moreVariables = {},
): void {
  if (source === undefined) return;
  const fail = (fault: string) => place.error(path, `${path.map(String).join('.')} can never be evaluated: ${fault}`);
  const faultWith = (args: string | Record<string, string>) => {
    return environmentOf({ ...ACCESS_VARIABLES, ...moreVariables, args }).faultIn(source, ...GIVES[gives]);
  };
  const fault = faultWith('map');
  if (fault) return fail(fault);

  const properties = propertiesOf(tool.manifest.input_schema);
  const known = [...Object.keys(properties), ...Object.keys(tool.manifest.inject)];
  const used = ACCESS_EXPRESSIONS.fieldsOf('args', source);
  const stranger = used.find((name) => !known.includes(name));
  if (stranger !== undefined && tool.inputSchema.additionalProperties === false)
    return fail(`"${stranger}" is not an argument of the tool${didYouMean(stranger, known)}`);

  if (!used.length) return;

  // A JSON number compares with both of CEL's kinds, so one kind that fits is enough.
  const typed = (number: string) => Object.fromEntries(used.map((name) => [name, celType(properties[name], number)]));
  const [asDouble, asInt, asEither] = ['double', 'int', 'dyn'].map((number) => faultWith(typed(number)));
  const misusesNumber = NO_NUMBER.test(asDouble ?? '') && NO_NUMBER.test(asInt ?? '');
  if (asEither ?? misusesNumber) fail(`${asEither ?? asDouble}`);
}
