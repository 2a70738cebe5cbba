import { isSensitive, type Revision } from '@reach/catalog';
import { digest, type JsonObject } from '@reach/contracts';
import type { Run, Step } from '../runs/run.ts';
import type { Conversation, Decision } from './decision.ts';
import { listingOf, scalarsOf } from './listing.rules.ts';
import { namesAnId, parametersOf } from './parameters.rules.ts';

const MAX_IDS = 40;

/** The conversation once this turn's move is made. Whatever was pending is answered, replaced or dropped. */
export function afterMove(
  { request, conversation: own }: Run,
  { move, outlook, conversation: found }: Decision,
  revision: Revision,
): Conversation {
  const { pending: _, asked, ...earlier } = own ?? found ?? { ids: {} };
  const next = {
    ...earlier,
    at: request.origin.receivedAt,
    turn: request.id,
    said: (request.text ?? '').slice(0, 20),
    language: outlook.language,
  };
  if (
    move.kind === 'call' &&
    move.calls.some(({ tool }) => revision.findTool(tool)?.isWrite && tool !== 'reach.cancel')
  )
    return { ...next, writing: request.id };
  if (move.kind !== 'question') return next;
  // "No tool fits" is the same words for different requests, and those are no loop.
  const question = digest(move.question, move.pending?.opening.text ?? request.text);
  return {
    ...next,
    pending: move.pending,
    asked: { question, times: asked?.question === question ? asked.times + 1 : 1 },
  };
}

function idsOf({ tool: name = '', arguments: args = {}, result }: Step, revision: Revision): JsonObject {
  const given = parametersOf(revision.tool(name)).filter(({ isId, name: field }) => isId && Object.hasOwn(args, field));
  const returned = Object.entries(scalarsOf(result?.output)).filter(([field]) => field !== 'id' && namesAnId(field));
  return Object.fromEntries([...returned, ...given.map(({ name: field }) => [field, args[field]])]) as JsonObject;
}

/** The conversation once the steps have ended. An output may add an id, but never changes one that the user gave. */
export function afterSteps(conversation: Conversation, steps: Step[], revision: Revision): Conversation {
  const { at, turn, said, language } = conversation;
  if (steps.some(({ tool }) => tool === 'reach.forget')) return { at, turn, said, language, ids: {} };
  let next = {
    ...conversation,
    writing: conversation.writing === conversation.turn ? undefined : conversation.writing,
  };
  for (const step of steps.filter(({ tool = '' }) => revision.findTool(tool)?.isBuiltIn === false)) {
    const { tool = '', arguments: args = {}, result } = step;
    const fresh = idsOf(step, revision);
    const kept = Object.entries(next.ids)
      .filter(([name]) => !Object.hasOwn(fresh, name))
      .slice(-MAX_IDS);
    const plain = Object.entries(args).filter(([name]) => !isSensitive(revision.tool(tool), name));
    const listing = listingOf(tool, result?.output) ?? next.listing;
    next = {
      ...next,
      ids: { ...Object.fromEntries(kept), ...fresh },
      last: { tool, arguments: Object.fromEntries(plain) },
      listing,
    };
  }
  // Calls side by side make a list too.
  const items = steps.map((step) => idsOf(step, revision));
  const isOneTool = steps.length > 1 && steps.every(({ tool }) => tool === next.last?.tool);
  return isOneTool && next.listing === conversation.listing ? { ...next, listing: { source: '', items } } : next;
}
