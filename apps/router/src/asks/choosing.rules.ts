import type { Tool } from '@reach/catalog';
import { oncePer } from '@reach/runtime';
import { spellOut, termsOf } from '@reach/search';
import { callsOf, type Situation } from './decision.ts';
import { parametersOf } from './parameters.rules.ts';
import { actionIn, goesOnToOrder, isCorrection, isFollowUp, isInquiry, refersBack } from './speech.rules.ts';
import { toolsForNamedId, toolsForSubject } from './subject.rules.ts';

const MAX_FOR_SUBJECT = 3;

/** The tools that may be meant, best first. */
export interface Choice {
  tools: Tool[];
  isSure: boolean;
}

export const termsOfTool = oncePer(
  ({ name, manifest }: Tool) =>
    new Set(termsOf([spellOut(name), manifest.description, ...manifest.examples].join('\n'))),
);

const narrowed = (tools: Tool[], keep: (tool: Tool) => boolean) => (tools.some(keep) ? tools.filter(keep) : tools);

/** Search ranks by likeness alone. The kind of sentence, and the ids in it and before it, often settle what it can't. */
export function chooseTool(situation: Situation): Choice {
  const { text, found, conversation, recalled } = situation;
  const ranked = found.candidates.map(({ tool }) => tool);
  const [top] = ranked;
  if (goesOnToOrder(text) && found.match !== 'none') return { tools: ranked, isSure: false };
  const named = toolsForNamedId(situation);
  const [verb, inquires] = [actionIn(text), isInquiry(text)];
  // In "refund R-48213 is late" the first word only says what kind of id follows.
  const isNoun =
    named.every(({ isWrite }) => !isWrite) &&
    named.some((tool) => parametersOf(tool).some(({ label }) => label === `${verb} id`));
  const action = isNoun ? undefined : verb;
  const wantsAnotherId = (tool: Tool) =>
    named.length > 0 &&
    !named.includes(tool) &&
    parametersOf(tool).some(({ isId, required, pattern }) => isId && required && pattern);
  const knows = (tool: Tool, words: string) => termsOf(words).some((term) => termsOfTool(tool).has(term));
  // An order is not served by a read that merely shares its nouns.
  const suits = (tool: Tool) =>
    inquires ? !tool.isWrite : !action || tool.isWrite || (tool.isBuiltIn && knows(tool, action));
  if (top && found.match === 'sure' && suits(top) && !wantsAnotherId(top)) return { tools: [top], isSure: true };

  const subjects = toolsForSubject(situation).filter(suits);
  const nearest = found.match === 'none' ? [] : ranked;
  const ordered = [...new Set([...ranked.filter((tool) => subjects.includes(tool)), ...subjects])];
  let tools = ordered.length ? ordered : narrowed(nearest, suits);
  if (action && !inquires) tools = narrowed(tools, (tool) => knows(tool, action));
  // A flow answers for the reads that it is made of.
  const steps = new Set(
    tools.flatMap(({ flow, isWrite }) => (isWrite ? [] : Object.values(flow?.steps ?? {}).map(({ tool }) => tool))),
  );
  tools = tools.filter(({ name }) => !steps.has(name));

  const said = [...new Set(termsOf(text.replace(/[\w-]*\d[\w-]*/g, ' ')))];
  // "Order A-000017", and no more, wants to see it.
  const reads = ordered.length && !action ? tools.filter(({ isWrite }) => !isWrite) : [];
  if (reads.length === 1 && reads.every((read) => said.every((term) => termsOfTool(read).has(term))))
    return { tools: reads, isSure: true };

  const shared = tools.map((tool) => said.filter((term) => termsOfTool(tool).has(term)).length);
  const leads = shared.slice(1).every((count) => count < (shared[0] ?? 0));
  const [first] = tools;
  if (!first) return { tools, isSure: false };
  // A write is put to the user anyway, so it needs only to lead.
  if (first.isWrite)
    return { tools, isSure: leads && !inquires && (shared[0] ?? 0) > 0 && (!action || knows(first, action)) };
  if (!ordered.length || !(inquires || tools.length === 1)) return { tools, isSure: false };
  if (leads) return { tools, isSure: true };

  const lastUsed = [conversation?.last?.tool, ...(recalled?.entities[0]?.tools ?? [])];
  const again = tools.find((tool, index) => lastUsed.includes(tool.name) && shared[index] === Math.max(...shared));
  return again && refersBack(text) ? { tools: [again], isSure: true } : { tools, isSure: false };
}

/** The tools that a model is offered: that of a pending call, those that search found, and those for what is spoken of. */
export function candidatesFor(situation: Situation): Tool[] {
  const { revision, conversation, found, mayUse, text } = situation;
  const pending = conversation?.pending;
  const last = isCorrection(text) || isFollowUp(text) ? (conversation?.last ?? []) : [];
  const names =
    pending?.kind === 'choice'
      ? pending.tools
      : callsOf(pending)
          .concat(last)
          .map(({ tool }) => tool);
  const continued = names.flatMap((name) => revision.findTool(name) ?? []).filter(mayUse);
  const subjects = toolsForSubject(situation).slice(0, MAX_FOR_SUBJECT);
  const ranked = found.candidates.map(({ tool }) => tool);
  const lead = ranked.slice(0, ranked.length / 2);
  return [...new Set([...continued, ...lead, ...subjects, ...ranked])].slice(0, revision.settings.asks.candidates);
}
