import { asText, type Tool } from '@reach/catalog';
import {
  digest,
  isObject,
  type Json,
  JsonError,
  type JsonObject,
  MAX_REQUEST_NESTING,
  parseJson,
  stringifyJson,
} from '@reach/contracts';
import type { ModelAnswer } from '@reach/models';
import { withoutAbsentNulls } from '../calls/absent-nulls.rules.ts';
import { askForArgument, askToConfirm, readText } from './binding.rules.ts';
import { type Call, callsOf, type Move, type Situation } from './decision.ts';
import { askWhichTool } from './dialogue.rules.ts';
import { faultOf, parametersOf } from './parameters.rules.ts';
import { PHRASES } from './phrases.ts';
import { type Briefing, CONFIDENCE } from './prompt.rules.ts';
import { isInquiry } from './speech.rules.ts';
import { normalise } from './values.rules.ts';

/** A model's calls, as far as they can be trusted, and what to tell it of the rest. */
export interface Proposal {
  calls: Call[];
  mistakes: string[];
}

function mentions(text: string, value: Json): boolean {
  if (Array.isArray(value)) return value.every((item) => mentions(text, item));
  return new RegExp(`(?<![a-z0-9])${RegExp.escape(normalise(asText(value)))}(?![a-z0-9])`, 'i').test(normalise(text));
}

const idsIn = (tool: Tool, args: JsonObject) =>
  parametersOf(tool).flatMap(({ name, isId }) =>
    isId && Object.hasOwn(args, name) ? { name, value: args[name] as Json } : [],
  );

function pendingCallOf({ conversation, steps }: Briefing, tool: Tool): Call | undefined {
  const calls = steps.length ? [] : callsOf(conversation?.pending);
  return calls.length === 1 && calls[0]?.tool === tool.name ? calls[0] : undefined;
}

/** Why the model may not use this id: nobody gave it, or it replaces one that only the user may change. */
function objectionToId(
  situation: Situation,
  briefing: Briefing,
  tool: Tool,
  name: string,
  value: Json,
): string | undefined {
  const { text, context, conversation, steps } = briefing;
  if (mentions(text, value)) return undefined;
  const pending = pendingCallOf(briefing, tool)?.arguments[name];
  const given = readText(situation, tool, text, () => false).values.get(name) ?? [];
  // A read may follow an id that an output points to.
  const earlier = tool.isWrite ? steps.flatMap((step) => step.arguments?.[name] ?? []) : [];
  const fixed = given.length && (tool.isWrite || !steps.length) ? given : pending === undefined ? earlier : [pending];
  if (fixed.length)
    return fixed.some((one) => asText(one) === asText(value))
      ? undefined
      : `is ${fixed.map(asText).join(' or ')}, and only the user may change it`;
  const known = stringifyJson([context, conversation, steps.map(({ result }) => result)]).replaceAll('\\n', ' ');
  return mentions(known, value) ? undefined : 'was given by nobody; leave it out';
}

function parseInput(input: string): Json {
  try {
    return parseJson(input.trim() || '{}', MAX_REQUEST_NESTING);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return null;
  }
}

export function readProposal(
  answer: ModelAnswer,
  candidates: Tool[],
  situation: Situation,
  briefing: Briefing,
): Proposal {
  const mistakes: string[] = [];
  const calls = answer.calls.flatMap(({ name: alias, input }): Call[] => {
    const tool = candidates.find((one) => one.alias === alias || one.name === alias);
    const given = parseInput(input);
    if (!tool || !isObject(given)) {
      mistakes.push(tool ? `${alias}: the arguments must be a JSON object` : `there is no tool ${alias.slice(0, 100)}`);
      return [];
    }
    const { [CONFIDENCE]: confidence, ...rest } = withoutAbsentNulls(given, tool.inputSchema);
    const args = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== null && value !== ''));
    const refuse = (name: string, why: string | undefined, drops: boolean) => {
      if (why) mistakes.push(`${alias}: ${name} ${why}`);
      if (why && drops) delete args[name];
    };
    for (const [name, value] of Object.entries(args)) {
      const expected = faultOf(tool, name, value);
      refuse(name, expected && `is wrong: expected ${expected}`, !parametersOf(tool).some((one) => one.name === name));
    }
    if (!tool.isBuiltIn)
      for (const { name, value } of idsIn(tool, args))
        refuse(name, objectionToId(situation, briefing, tool, name, value), true);
    const sureness = Number(confidence ?? Number.NaN);
    const all = { ...pendingCallOf(briefing, tool)?.arguments, ...args };
    return [{ tool: tool.name, arguments: all, confidence: sureness >= 0 && sureness <= 1 ? sureness : undefined }];
  });
  return { calls, mistakes };
}

/** A write runs unconfirmed only on the user's own word, before any output could have suggested it. */
function isOrderedByUser({ found }: Situation, briefing: Briefing, tool: Tool, call: Call): boolean {
  const { text, conversation, steps } = briefing;
  const pending = conversation?.pending;
  if (steps.length || pending?.kind === 'confirmation') return false;
  const opening = pendingCallOf(briefing, tool) && pending?.opening.text;
  const wasFound = opening !== undefined || found.candidates.some((one) => one.tool === tool);
  const words = `${opening ?? ''}\n${text}`;
  return (
    wasFound && !isInquiry(opening ?? text) && idsIn(tool, call.arguments).every(({ value }) => mentions(words, value))
  );
}

/** What plain code makes of a model's answer. */
export function moveFor({ calls: proposed }: Proposal, said: string, situation: Situation, briefing: Briefing): Move {
  const { id, text, revision, found, language } = situation;
  const { steps, conversation } = briefing;
  const keyOf = ({ tool, arguments: args }: Partial<Call>) => digest(tool, args);
  const written = new Set(steps.filter(({ tool = '' }) => revision.tool(tool).isWrite).map(keyOf));
  const calls = [...new Map(proposed.map((call) => [keyOf(call), call])).values()].filter(
    (call) => !written.has(keyOf(call)),
  );
  const [first] = calls;
  if (!first && steps.length) return { kind: 'reply', reply: said.trim() || undefined };
  // With nothing run, a statement by the model could only be made up.
  if (!first)
    return { kind: 'question', question: /[?？]$/.test(said.trim()) ? said.trim() : PHRASES[language].noTool };

  const continued = pendingCallOf(briefing, revision.tool(first.tool)) && conversation?.pending?.opening;
  const opening = continued ?? { id, text, routed: first.tool };
  const isSure = ({ tool, confidence }: Call) =>
    confidence === undefined
      ? found.match === 'sure' && found.candidates[0]?.tool.name === tool && !revision.tool(tool).isWrite
      : confidence >= revision.settings.asks.min_confidence;
  for (const call of calls) {
    const tool = revision.tool(call.tool);
    const question = askForArgument(situation, tool, call, opening);
    if (!question) continue;
    const others = found.candidates.map((one) => one.tool).filter((other) => other !== tool);
    return isSure(call) || continued ? question : askWhichTool(situation, [tool, ...others], opening);
  }
  const mayRun = (call: Call) => {
    const tool = revision.tool(call.tool);
    return isSure(call) && (!tool.isWrite || isOrderedByUser(situation, briefing, tool, call));
  };
  return calls.every(mayRun) ? { kind: 'call', calls } : askToConfirm(situation, calls, opening);
}
