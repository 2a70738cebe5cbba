import { asText, REDACTED, resourceOf, type Revision, Template, type Tool } from '@reach/catalog';
import {
  type DecidedCall,
  digest,
  type Ended,
  type EndedRun,
  eventData,
  type GrantedCall,
  isObject,
  type JsonObject,
  parseStored,
  type PendingAction,
  requestKey,
  type Result,
  type SessionEntity,
  stringifyJson,
  type Turn,
} from '@reach/contracts';
import { countTokens } from '@reach/runtime';
import { spellOut } from '@reach/search';
import { claimOf } from '../memories/claim.rules.ts';
import type { Claim, NewMemory } from '../memories/memory.ts';
import { entitiesIn, memorable } from './entities.rules.ts';
import { readInstructions } from './instruction.rules.ts';
import { holdsSecret } from './secrets.rules.ts';
import type { Instruction, Line } from './session.ts';

/** What one outcome adds to memory. */
export interface Happening {
  /** The unit's. */
  id: string;
  requestId: string;
  isAsk: boolean;
  unit: NewMemory;
  line?: Line;
  /** Absent for a step of an ask or a flow, and for a resolution. */
  turn?: Turn & { tokens: number };
  entities: SessionEntity[];
  instructions: Instruction[];
  pending?: PendingAction;
}

interface Particulars extends Pick<NewMemory, 'kind' | 'entity' | 'scopes' | 'claim'> {
  said: string;
  /** Without who did it, which a session need not repeat. */
  what: string;
  entities?: SessionEntity[];
  instructions?: Instruction[];
}

const LENGTHS = { turn: 4000, unit: 1000, line: 200, value: 120 };
const SETS_A_STATE = /\b(set|update|change|rename|assign)\b/i;

const clip = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;

const verdictOf = ({ status, error }: Result) => (error ? `${status} (${error.type})` : status);

/** A second look at a thing, or a second setting of it, outdates the first. Two refunds are both true. */
function claimOfCall(
  call: DecidedCall,
  tool: Tool | undefined,
  args: JsonObject,
  ended: Ended,
  resource?: string,
): Claim | undefined {
  const on = (...parts: unknown[]) => ({ topic: digest(call.tool, ...parts), corrects: true });
  if (ended.status === 'unknown' || ended.kind === 'resolution') return on(requestKey(call));
  if (!tool || ended.status !== 'succeeded') return undefined;
  if (!tool.isWrite) return on(args);
  const sets = tool.manifest.http?.method === 'PUT' || SETS_A_STATE.test(spellOut(tool.name));
  return sets && resource ? on(resource, Object.keys(args).sort()) : undefined;
}

/** Not if it would show an injected or hidden argument. */
function visibleResource(tool: Tool, call: GrantedCall, args: JsonObject): string | undefined {
  const { names } = new Template(tool.manifest.resource ?? '');
  return names.every((name) => name in args) ? resourceOf(tool, call) : undefined;
}

function particularsOfCall(call: DecidedCall, ended: Ended, result: Result, revision: Revision): Particulars {
  const tool = revision.findTool(call.tool);
  const args = tool && isObject(call.arguments) ? memorable(tool, call.arguments) : {};
  const given = Object.entries(args).map(([name, value]) => ` ${name}=${clip(asText(value), LENGTHS.value)}`);
  const entities = tool && 'grant' in call && ended.status !== 'failed' ? entitiesIn(tool, args, result.output) : [];
  const resource = tool && 'grant' in call ? visibleResource(tool, call, args) : undefined;
  return {
    kind: tool?.isWrite && ended.status !== 'rejected' ? 'write' : 'read',
    said: `${call.tool} ${stringifyJson(args)}`,
    what: `${call.tool}${given.join('')}: ${result.replayed ? 'repeated, ' : ''}${verdictOf(result)}`,
    entity: resource ?? (entities[0] && `${entities[0].value}`),
    scopes: tool?.manifest.auth_scopes,
    claim: claimOfCall(call, tool, args, ended, resource),
    entities,
  };
}

function particularsOfRun({ text, tool = 'a flow' }: EndedRun, result: Result, revision: Revision): Particulars {
  if (text === undefined) return { kind: 'turn', said: tool, what: `${tool}: ${verdictOf(result)}` };
  if (holdsSecret(text, result)) return { kind: 'turn', said: REDACTED, what: `${REDACTED} (${result.status})` };
  const { instructions, only } = readInstructions(text, revision);
  const [sole] = only && instructions.length === 1 ? instructions : [];
  const stated = claimOf(text);
  const outcome = result.status === 'succeeded' ? '' : ` (${result.status})`;
  return {
    kind: instructions.length ? 'instruction' : 'turn',
    said: text,
    what: `"${text}"${outcome}`,
    claim: sole && sole.topic !== stated?.topic ? { topic: sole.topic, corrects: true } : stated,
    instructions,
  };
}

function pendingOf(
  { id }: Ended['request'],
  { status, question }: Result,
  what: string,
  isCall: boolean,
): PendingAction | undefined {
  if (status === 'needs_input') return { requestId: id, status, text: `${what} ${clip(question ?? '', LENGTHS.line)}` };
  // A run is unknown because of a step, which is pending itself.
  return status === 'unknown' && isCall ? { requestId: id, status, text: what } : undefined;
}

/** Outputs and replies go only into the turn, which its own session alone can read. A unit holds none of them. */
export function happeningOf(ended: Ended, revision: Revision): Happening {
  const { request, status } = ended;
  const { agent, user } = request.caller;
  const published = parseStored<Result>(eventData(ended.event));
  // A question that asks for confirmation repeats what was said.
  const isSecret = 'text' in request && holdsSecret(request.text ?? '', published);
  const result = isSecret ? { ...published, question: undefined, reply: REDACTED } : published;
  const isCall = 'grant' in request || 'refusal' in request;
  const {
    said,
    what,
    entities = [],
    instructions = [],
    ...about
  } = isCall ? particularsOfCall(request, ended, result, revision) : particularsOfRun(request, result, revision);

  const id = digest(requestKey(request), ended.kind);
  const isAsk = !isCall && request.text !== undefined;
  const text = isAsk ? `${user ?? agent} said ${what}` : `${agent} called ${what}`;
  const short = clip(what, LENGTHS.line);
  const answer = result.question ?? result.reply ?? result.error?.message ?? result.output ?? status;
  const turn = { said: clip(said, LENGTHS.turn), answered: clip(asText(answer), LENGTHS.turn), status };
  // An ask that led to calls is told by their lines, and an instruction has a place of its own.
  const hasLine = isCall || !(result.steps?.length || instructions.length);
  return {
    id,
    requestId: request.id,
    isAsk: isAsk && !request.origin.parent,
    unit: {
      ...about,
      id,
      text: clip(text, LENGTHS.unit),
      time: request.origin.receivedAt,
      agent,
      session: request.session,
    },
    line: hasLine
      ? {
          source: id,
          text: short,
          tokens: countTokens(short),
          action: isAsk ? 'ask' : (request.tool ?? 'flow'),
          matters: about.kind === 'write',
          topic: about.claim?.corrects ? about.claim.topic : undefined,
        }
      : undefined,
    turn:
      request.origin.parent || ended.kind === 'resolution'
        ? undefined
        : { ...turn, tokens: countTokens(`${turn.said}\n${turn.answered}`) },
    entities,
    // A flow's author wrote its asks, not the user.
    instructions: request.origin.parent ? [] : instructions,
    pending: pendingOf(request, result, short, isCall),
  };
}
