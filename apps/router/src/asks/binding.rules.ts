import { asText, requiredOf, type Tool } from '@reach/catalog';
import { digest, type Json, type JsonObject } from '@reach/contracts';
import { bindArguments } from '../calls/route.rules.ts';
import type { Call, Move, Opening, Situation } from './decision.ts';
import { idsFrom, itemMeant } from './listing.rules.ts';
import { faultOf, type Parameter, parametersOf } from './parameters.rules.ts';
import { PHRASES } from './phrases.ts';
import { readArguments, type Reading } from './reading.rules.ts';
import { meansAnother, positionIn } from './speech.rules.ts';

/** What the text gives for the tool, by itself or by pointing at a listed item. */
export function readText(
  { conversation }: Situation,
  tool: Tool,
  text: string,
  wanted = ({ required }: Parameter) => required,
): Reading {
  const reading = readArguments(tool, text, wanted);
  const listing = conversation?.listing;
  const item = listing && !reading.hasStrayCode ? itemMeant(text, listing) : undefined;
  for (const [name, value] of Object.entries(listing && item ? idsFrom(item, listing, tool) : {})) {
    if (!reading.values.has(name)) reading.values.set(name, [value]);
  }
  return reading;
}

/** The id that the conversation last had under this argument's name. */
export function knownId(
  { conversation, recalled }: Situation,
  tool: Tool,
  { name, isId }: Parameter,
): Json | undefined {
  if (!isId) return undefined;
  const entities = (recalled?.entities ?? []).filter(({ names }) => names.includes(name)).map(({ value }) => value);
  const latest = conversation && Object.hasOwn(conversation.ids, name) ? conversation.ids[name] : undefined;
  // Memory also hears the calls that an agent makes between two asks.
  const isLatest = recalled?.turns.at(-1)?.said.startsWith(conversation?.said ?? '') ?? true;
  return (isLatest ? [latest, ...entities] : [...entities, latest]).find(
    (value) => value !== undefined && !faultOf(tool, name, value),
  );
}

/** What standing instructions and earlier turns give for the arguments that the text leaves open. */
function fromContext(situation: Situation, tool: Tool, mayReuseIds: boolean): JsonObject {
  const instructed = (situation.recalled?.instructions ?? []).map(
    (text) => readArguments(tool, text, () => false).values,
  );
  return Object.fromEntries(
    parametersOf(tool).flatMap((parameter) => {
      if (parameter.isId && !mayReuseIds) return [];
      const [value] =
        instructed.map((values) => values.get(parameter.name)).find((values) => values?.length === 1) ?? [];
      const given = value ?? (parameter.required ? knownId(situation, tool, parameter) : undefined);
      return given === undefined ? [] : [[parameter.name, given]];
    }),
  );
}

export function askForArgument({ language }: Situation, tool: Tool, call: Call, opening: Opening): Move | undefined {
  const problems = bindArguments(tool, call.arguments);
  if (!Array.isArray(problems)) return undefined;
  const absent = requiredOf(tool.inputSchema).find((name) => !Object.hasOwn(call.arguments, name));
  const name = absent ?? problems.map(({ path }) => path.split('/')[1]).find(Boolean);
  // With nothing to ask for, the call goes on and is refused with the details.
  if (name === undefined) return undefined;
  const { label = name, options, description, range } = parametersOf(tool).find((one) => one.name === name) ?? {};
  const hint =
    options?.slice(0, 20).map(asText).join(', ') ??
    ([description, range].filter(Boolean).join('; ') || (absent ? '' : (problems[0]?.expected ?? '')));
  const { [name]: _, ...args } = call.arguments;
  const pending = {
    kind: 'argument',
    opening,
    call: { ...call, arguments: args },
    name,
    values: [] as Json[],
  } as const;
  return { kind: 'question', question: PHRASES[language].whatValue(label, hint), pending };
}

export function askToConfirm(
  { language, key }: Pick<Situation, 'language' | 'key'>,
  calls: Call[],
  opening: Opening,
): Move {
  const described = calls.map(({ tool, arguments: args }) => {
    const pairs = Object.entries(args).map(([name, value]) => `${name}: ${asText(value)}`);
    return pairs.length ? `${tool} (${pairs.join(', ')})` : tool;
  });
  const ids = calls.map((_, index) => `step-${digest(key, 'confirmed', index)}`);
  return {
    kind: 'question',
    question: PHRASES[language].confirm(described),
    pending: { kind: 'confirmation', opening, calls, ids },
  };
}

/** The next move towards calling the tool by rule: a question for what is lacking, a read, or a write to confirm. */
export function pursue(
  situation: Situation,
  tool: Tool,
  { values, hasStrayCode }: Reading,
  opening: Opening,
  earlier: JsonObject = {},
): Move {
  const { text, language, revision } = situation;
  const mayReuseIds = !hasStrayCode && !meansAnother(text) && positionIn(text) === undefined;
  const args = { ...fromContext(situation, tool, mayReuseIds), ...earlier };
  for (const [name, [value = null]] of values) args[name] = value;

  const several = [...values].filter(([, options]) => options.length > 1);
  const [name = '', options = []] = several[0] ?? [];
  const parameter = parametersOf(tool).find((one) => one.name === name);
  const readsEach =
    several.length === 1 && parameter?.isId && !tool.isWrite && options.length <= revision.settings.asks.max_steps;
  if (parameter && !readsEach) {
    for (const [unsure] of several) delete args[unsure];
    const question = PHRASES[language].whichValue(parameter.label, options.slice(0, 9).map(asText));
    const call = { tool: tool.name, arguments: args };
    return {
      kind: 'question',
      question,
      pending: { kind: 'argument', opening, call, name, values: options.slice(0, 9) },
    };
  }

  const call = { tool: tool.name, arguments: args };
  const calls = readsEach ? options.map((value) => ({ ...call, arguments: { ...args, [name]: value } })) : [call];
  return (
    askForArgument(situation, tool, call, opening) ??
    (tool.isWrite ? askToConfirm(situation, calls, opening) : { kind: 'call', calls })
  );
}
