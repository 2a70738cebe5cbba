import type { Tool } from '@reach/catalog';
import { type Json, type LabelledRoute } from '@reach/contracts';
import { termsOf } from '@reach/search';
import { askForArgument, askToConfirm, pursue, readText } from './binding.rules.ts';
import { type Choice, chooseTool, termsOfTool } from './choosing.rules.ts';
import {
  callsOf,
  type Conversation,
  type Move,
  type Opening,
  type Pending,
  type Response,
  type Situation,
} from './decision.ts';
import { faultOf, isFreeText, parametersOf } from './parameters.rules.ts';
import { PHRASES } from './phrases.ts';
import type { Reading } from './reading.rules.ts';
import {
  actionIn,
  banIn,
  isCorrection,
  isFollowUp,
  isInquiry,
  isNo,
  isWithdrawal,
  isYes,
  positionIn,
} from './speech.rules.ts';
import { toolsForNamedId } from './subject.rules.ts';
import { tokensOf } from './values.rules.ts';

const MAX_OPTIONS = 3;

/** One word, such as an id. */
const isBare = (text: string) => tokensOf(text).length === 1 && !/\p{sc=Han}/u.test(text);

/** Nothing of a lapsed session is resumed. A request that stands by itself is its own restatement. */
export function askToRestate(situation: Situation, lapsed: Conversation | undefined): Response | undefined {
  const { text, language, recalled } = situation;
  const what = lapsed?.pending?.opening.text ?? recalled?.pending[0]?.text;
  const [tool] = chooseTool(situation).tools;
  const standsAlone = tool && (isInquiry(text) || actionIn(text)) && readText(situation, tool, text).values.size > 0;
  if (what === undefined || standsAlone || isWithdrawal(text)) return undefined;
  return { move: { kind: 'question', question: PHRASES[language].restate(what) } };
}

function labelled({ id, text, routed }: Opening, tool: string): LabelledRoute {
  return { id, query: text, tools: [tool], routed, verdict: tool === routed ? 'confirmed' : 'corrected', by: 'user' };
}

export function askWhichTool({ language }: Situation, tools: Tool[], opening: Opening): Move {
  const offered = tools.slice(0, MAX_OPTIONS);
  if (!offered.length) return { kind: 'question', question: PHRASES[language].noTool };
  const options = offered.map(
    ({ name, manifest }) => `${name}: ${manifest.description.split(/(?<=[.。])\s|\n/)[0]?.slice(0, 200)}`,
  );
  const pending = { kind: 'choice', opening, tools: offered.map(({ name }) => name) } as const;
  return { kind: 'question', question: PHRASES[language].whichTool(options), pending };
}

const usable = ({ revision, mayUse }: Situation, name: string | undefined) =>
  [revision.findTool(name ?? '')].find((tool) => tool && mayUse(tool));

/** Goes on with the opening request, now that its tool is known. */
function takeUp(situation: Situation, tool: Tool, opening: Opening): Response {
  const [then, now] = [readText(situation, tool, opening.text), readText(situation, tool, situation.text, () => false)];
  const asked = { ...situation, text: opening.text };
  // The answer's "first one" was about the tools.
  const reading =
    positionIn(situation.text, true) === undefined
      ? { ...then, values: new Map([...then.values, ...now.values]) }
      : then;
  return { move: pursue(asked, tool, reading, opening), route: labelled(opening, tool.name) };
}

/** The answers that mean one thing only. A model is not asked about them, so what was confirmed is what runs. */
export function answerPlainly(situation: Situation): Response | undefined {
  const { text, language, conversation, recalled } = situation;
  const { pending, writing } = conversation ?? {};
  const say = PHRASES[language];
  const ban = banIn(text);
  if (!pending && (ban === 'cancel' || ban === '取消')) return { move: { kind: 'reply', reply: say.leftAlone } };
  if (ban || isWithdrawal(text) || (isNo(text) && pending && pending.kind !== 'argument')) {
    if (pending || !writing) return { move: { kind: 'cancel', reply: pending ? say.cancelled : say.nothingToCancel } };
    return { move: { kind: 'call', calls: [{ tool: 'reach.cancel', arguments: { request_id: writing } }] } };
  }
  if (pending?.kind === 'confirmation' && isYes(text)) {
    const { calls, ids, opening } = pending;
    return {
      move: { kind: 'call', calls, ids },
      route: calls.length === 1 && calls[0] ? labelled(opening, calls[0].tool) : undefined,
    };
  }
  if (pending?.kind === 'choice') {
    const position = pending.tools.length === 1 && isYes(text) ? 0 : positionIn(text, true);
    const named = pending.tools.find((name) => tokensOf(text).some((token) => token.text === name));
    const tool = usable(situation, named ?? (position === undefined ? undefined : pending.tools.at(position)));
    if (tool) return takeUp(situation, tool, pending.opening);
  }
  if (!pending && (isYes(text) || isNo(text))) return { move: { kind: 'question', question: say.nothingPending } };
  return recalled?.onlyInstructs && !pending ? { move: { kind: 'reply', reply: say.noted } } : undefined;
}

/** An answer's value for the argument that was asked for, where its shape doesn't give it away. */
function answerFor(
  { text }: Situation,
  tool: Tool,
  { name, values }: Pending & { kind: 'argument' },
): Json | undefined {
  const position = values.length
    ? positionIn(
        text,
        values.every((value) => typeof value === 'string'),
      )
    : undefined;
  if (position !== undefined) return values.at(position);
  const parameter = parametersOf(tool).find((one) => one.name === name);
  if (parameter?.type === 'boolean') return isYes(text) ? true : isNo(text) ? false : undefined;
  const whole = text.trim();
  const isOneWord = !/\s/.test(whole) && !isYes(text) && !isNo(text) && !parameter?.pattern;
  const value = parameter && isFreeText(parameter) ? whole : isOneWord ? whole.replace(/[.。!！]$/, '') : undefined;
  return value !== undefined && !faultOf(tool, name, value) ? value : undefined;
}

function continuePending(situation: Situation, pending: Pending, choice: Choice): Response | undefined {
  const { text } = situation;
  const { opening } = pending;
  const [other] = choice.isSure ? choice.tools : [];
  const isRequest = isInquiry(text) || actionIn(text) !== undefined;
  if (pending.kind === 'choice') {
    const offered = pending.tools.flatMap((name) => usable(situation, name) ?? []);
    const taking = offered.filter((tool) => toolsForNamedId(situation).includes(tool));
    if (isBare(text) && taking.length === 1 && taking[0]) return takeUp(situation, taking[0], opening);
    const hinted = offered.filter((tool) => termsOf(text).some((term) => termsOfTool(tool).has(term)));
    const tool = other ?? (hinted.length === 1 ? hinted[0] : undefined);
    if (!tool) return isYes(text) ? { move: askWhichTool(situation, offered, opening) } : undefined;
    const isAnswer = offered.includes(tool) && !(isRequest && readText(situation, tool, text).values.size);
    return isAnswer || isCorrection(text) ? takeUp(situation, tool, opening) : undefined;
  }

  const [call, ...others] = callsOf(pending);
  const tool = usable(situation, call?.tool);
  if (!call || !tool || others.length) return undefined;
  const awaited = pending.kind === 'argument' ? pending.name : undefined;
  const reading: Reading = readText(
    situation,
    tool,
    text,
    ({ name, required }) => required && (!awaited || name === awaited || !Object.hasOwn(call.arguments, name)),
  );

  const answer =
    pending.kind === 'argument' && !reading.values.has(pending.name) ? answerFor(situation, tool, pending) : undefined;
  if (other && other !== tool && (isRequest || (!reading.values.size && answer === undefined))) {
    return isCorrection(text) ? takeUp(situation, other, opening) : undefined;
  }
  if (awaited && answer !== undefined && !(isCorrection(text) && reading.values.size))
    reading.values.set(awaited, [answer]);
  if (reading.values.size) return { move: pursue(situation, tool, reading, opening, call.arguments) };
  if (isRequest && !isCorrection(text) && other !== tool && choice.tools.length) return undefined;
  return { move: askForArgument(situation, tool, call, opening) ?? askToConfirm(situation, [call], opening) };
}

/** "No, A-000018" and "and the second one?" repeat the last call with another id. */
function repeatLast(situation: Situation, choice: Choice, opening: Opening): Move | undefined {
  const { text, conversation } = situation;
  const tool = usable(situation, conversation?.last?.tool);
  if (!tool || !(isCorrection(text) || isFollowUp(text) || (isBare(text) && !tool.isWrite))) return undefined;
  if (situation.found.match === 'sure' && choice.tools[0] !== tool && !isBare(text)) return undefined;
  const reading = readText(situation, tool, text);
  return reading.values.size ? pursue(situation, tool, reading, opening, conversation?.last?.arguments) : undefined;
}

/** The conversation without a model. */
export function respondByRule(situation: Situation): Response {
  const { id, text, conversation } = situation;
  const choice = chooseTool(situation);
  const continued = conversation?.pending && continuePending(situation, conversation.pending, choice);
  if (continued) return continued;
  const [first] = choice.tools;
  const opening = { id, text, routed: first?.name };
  const repeated = repeatLast(situation, choice, { ...opening, routed: conversation?.last?.tool });
  if (repeated) return { move: repeated };
  if (!first || !choice.isSure) return { move: askWhichTool(situation, choice.tools, opening) };
  return { move: pursue(situation, first, readText(situation, first, text), opening) };
}
