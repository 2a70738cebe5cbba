import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, echo, FORGET, invalidArguments, REMEMBER, type RememberArguments } from '@reach/catalog';
import {
  digest,
  type GrantedCall,
  Identifier,
  type Outcome,
  reachError,
  requestKey,
  SECOND_MS,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { parseTime } from '../recall/dates.rules.ts';
import { Embeddings } from '../recall/embeddings.ts';
import { MemoryStore } from '../storage/memory.store.ts';
import { claimOf } from './claim.rules.ts';
import { Memories } from './memories.ts';
import { type NewMemory, ownerOf } from './memory.ts';

/** After this the memory is stored without its vector, which follows in the background. */
const EMBED_WITHIN_MS = 5 * SECOND_MS;

const badArgument = (path: string, expected: string, received?: unknown): Outcome => ({
  status: 'rejected',
  error: invalidArguments([{ path, expected, ...(received !== undefined && { received: echo(received) }) }]),
});

const isId = (text: string) => Identifier.safeParse(text).success;

@Controller()
export class MemoryToolsHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: MemoryStore,
    private readonly memories: Memories,
    private readonly embeddings: Embeddings,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(REMEMBER)
  async remember(call: GrantedCall): Promise<Outcome> {
    const { text, entity, time: when, replaces } = call.arguments as RememberArguments;
    const time = when === undefined ? call.origin.receivedAt : parseTime(when);
    if (time === undefined) return badArgument('/time', 'an ISO 8601 date or time, such as 2026-05-08T13:56Z', when);
    if (!text.trim()) return badArgument('/text', 'text that is not blank');
    const ownerId = ownerOf(call.caller);
    const has = async (id: string) => isId(id) && this.lifecycle.persist(() => this.store.has(ownerId, id));
    if (replaces !== undefined && !(await has(replaces)))
      return { status: 'failed', error: reachError('not_found', 'replaces names no memory of this user.') };

    const memory: NewMemory = {
      id: digest(requestKey(call), call.fingerprint),
      kind: 'fact',
      text,
      entity,
      time,
      agent: call.caller.agent,
      session: call.session,
      claim: claimOf(text, entity),
      replaces,
      embedding: await this.embeddings.ofMemory(text, EMBED_WITHIN_MS),
    };
    const settings = (await this.catalog.of(call)).settings.memory;
    const superseded = await this.lifecycle.persist(() =>
      this.store.change(ownerId, async (owner) =>
        (await owner.firstSeen([memory])).length ? this.memories.add(owner, [memory], settings) : [],
      ),
    );
    return { status: 'succeeded', output: { id: memory.id, ...(superseded.length > 0 && { superseded }) } };
  }

  @On(FORGET)
  async forget(call: GrantedCall): Promise<Outcome> {
    const { id, all = false } = call.arguments as { id?: string; all?: boolean };
    if (all === (id !== undefined)) return badArgument('', 'either id, or all: true');
    if (id !== undefined && !isId(id)) return badArgument('/id', "a memory's id", id);
    const owner = ownerOf(call.caller);
    const forgotten = await this.lifecycle.persist(async () =>
      id === undefined
        ? (await this.memories.forgetAll(owner, call.origin.receivedAt, digest(requestKey(call)))).memories
        : this.memories.forget(owner, id),
    );
    return { status: 'succeeded', output: { forgotten } };
  }
}
