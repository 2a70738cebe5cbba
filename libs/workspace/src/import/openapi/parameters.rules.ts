import { Template } from '@reach/catalog';
import { bodyKindOf, type HttpParameter, isSettable, type JsonObject, PARAMETER_STYLES } from '@reach/contracts';
import { objectIn, textIn, Unimportable } from './documents.ts';
import { clip, exampleOf } from './keywords.rules.ts';
import type { Operation } from './operation.rules.ts';
import type { Schemas } from './schemas.rules.ts';

export interface Argument {
  schema: JsonObject;
  required: boolean;
}

export interface Parameters {
  path: string;
  query: Record<string, string>;
  arguments: Map<string, Argument>;
  places: Map<string, HttpParameter>;
}

type Place = keyof typeof PARAMETER_STYLES;

/** What every model provider accepts as an argument's name. */
export const isPortableName = (name: string): boolean => /^[A-Za-z0-9_.-]{1,64}$/.test(name) && name !== '__proto__';

/** OpenAPI says to ignore the first two, and the executor writes the third. */
const SUPPLIED_HEADERS = /^(accept|authorization|idempotency-key)$/i;

function freeName(wireName: string, place: string, taken: Map<string, unknown>): string {
  const stem = isPortableName(wireName)
    ? wireName
    : wireName
        .replace(/[^A-Za-z0-9.-]+/g, '_')
        .replace(/^_|_$/g, '')
        .slice(0, 50) || place;
  let name = taken.has(stem) ? `${stem.slice(0, 50)}_${place}` : stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem.slice(0, 50)}_${place}${copy}`;
  return name;
}

/** A style that the place does not have falls back to the place's own. */
export function styleOf(place: Place, { style, explode }: JsonObject): Pick<HttpParameter, 'style' | 'explode'> {
  const [usual, ...others] = PARAMETER_STYLES[place];
  const chosen = others.find((one) => one === style);
  const explodesAnyway = (chosen ?? usual) === 'form';
  const differs = typeof explode === 'boolean' && explode !== explodesAnyway && chosen !== 'deepObject';
  return { ...(chosen && { style: chosen }), ...(differs && { explode }) };
}

const encodeLiterals = (path: string) => path.replace(/[^!-~]+/g, (text) => encodeURIComponent(text.toWellFormed()));

/** `isSupplied` says which parameters the backend's own settings give, such as its key. */
export function readParameters(
  operation: Operation,
  schemas: Schemas,
  isSupplied: (place: string, name: string) => boolean,
  note: (message: string) => void,
): Parameters {
  // Documents tell operations on one path apart with a fragment, or with a query that every call has.
  const [location = '', search = ''] = (operation.path.split('#')[0] ?? '').split('?');
  const template = new Template(location.startsWith('/') ? location : `/${location}`);
  const inQuery = operation.parameters.filter((one) => one.in === 'query').map(({ name }) => textIn(name));
  const query = [...new URLSearchParams(search)].filter(
    ([name, value]) => !inQuery.includes(name) && !`${name}${value}`.includes('{'),
  );
  const result: Parameters = { path: '', query: Object.fromEntries(query), arguments: new Map(), places: new Map() };

  const add = (place: Place, parameter: JsonObject): string => {
    const wireName = textIn(parameter.name);
    const name = freeName(wireName, place, result.arguments);
    const [[mediaType, media] = []] = Object.entries(objectIn(parameter.content));
    const description = clip(parameter.description);
    const example = exampleOf(parameter);
    const { required: _, ...inline } = parameter;
    const schema = {
      ...schemas.convert(parameter.schema ?? objectIn(media).schema ?? inline),
      ...(description && { description }),
      ...(example !== undefined && { examples: [example] }),
    };
    const style = mediaType && bodyKindOf(mediaType) === 'json' ? { style: 'json' } : styleOf(place, parameter);
    result.arguments.set(name, { schema, required: place === 'path' || parameter.required === true });
    result.places.set(name, { in: place, ...(name !== wireName && { name: wireName }), ...style } as HttpParameter);
    return name;
  };

  const inPath = new Map<string, string>();
  for (const placeholder of new Set(template.names)) {
    const names = [placeholder, placeholder.replace(/^[+*]|[+*]$/g, '')];
    const declared = operation.parameters.find((one) => one.in === 'path' && names.includes(textIn(one.name)));
    inPath.set(placeholder, add('path', declared ?? { name: placeholder, schema: { type: 'string' } }));
  }
  result.path = encodeLiterals(template.fill((placeholder) => `{${inPath.get(placeholder)}}`));

  for (const parameter of operation.parameters) {
    const [place, name] = [textIn(parameter.in), textIn(parameter.name)];
    if (place === 'path' || isSupplied(place, name)) continue;
    if (place === 'header' && (SUPPLIED_HEADERS.test(name) || !isSettable(place, name))) continue;
    if (name && (place === 'query' || place === 'header' || (place === 'cookie' && isSettable(place, name))))
      add(place, parameter);
    else if (parameter.required === true) throw new Unimportable(`its parameter "${name}" in "${place}" can't be sent`);
    else note(`its optional parameter "${name}" in "${place}" can't be sent, and is left out`);
  }
  return result;
}
