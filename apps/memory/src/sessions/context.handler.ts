import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, RECALL_SESSION } from '@reach/catalog';
import {
  describeRecollection,
  type GrantedCall,
  type Outcome,
  Problem,
  reachError,
  RecallContext,
  type RecallForAsk,
  type Recollection,
} from '@reach/contracts';
import { countTokens, Lifecycle } from '@reach/runtime';
import { Recaller } from '../recall/recaller.ts';
import { MemoryStore } from '../storage/memory.store.ts';
import { readInstructions } from './instruction.rules.ts';
import { RecentTurns } from './recent-turns.ts';
import { recollect, unitsIn } from './recollection.rules.ts';
import { holdsSecret } from './secrets.rules.ts';
import { hasHeard, newSession } from './session.rules.ts';
import { type Session, sessionIdOf } from './session.ts';

const EMBED_WITHIN_MS = 300;
const CATCH_UP_PAUSES_MS = [5, 10, 20, 40, 75, 100, 150, 200];

/** Tells the router, or an agent with a model of its own, what is known at this point of a session. */
@Controller()
export class ContextHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: MemoryStore,
    private readonly recent: RecentTurns,
    private readonly recaller: Recaller,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(RecallContext)
  async beforeAsk(ask: RecallForAsk): Promise<Recollection> {
    return (await this.recollect(ask)).known;
  }

  @On(RECALL_SESSION)
  async recallSession({ caller, session, arguments: args }: GrantedCall): Promise<Outcome> {
    if (session === undefined)
      return { status: 'rejected', error: reachError('invalid_arguments', 'This call must be made in a session.') };
    const text = (args.query as string | undefined) ?? '';
    const { known, historyTokens } = await this.lifecycle.persist(() => this.recollect({ caller, session, text }));
    const context = describeRecollection(known);
    const output = { context, tokens: countTokens(context), history_tokens: historyTokens, archived: known.archived };
    return { status: 'succeeded', output };
  }

  private async recollect(ask: RecallForAsk): Promise<{ known: Recollection; historyTokens: number }> {
    const { caller, text } = ask;
    const revision = await this.catalog.expect(caller.tenant);
    if (!revision) throw new Problem('wrong_tenant', `There is no tenant "${caller.tenant}".`);
    const settings = revision.settings.memory;
    const isRecorded = ask.session !== undefined && settings.record_sessions;
    const stored = isRecorded ? await this.load(sessionIdOf(caller, ask.session!), ask.after) : undefined;
    const session = stored ?? newSession(caller.agent, '', Date.now());

    const recall = { query: text, except: unitsIn(session), embedWithinMs: EMBED_WITHIN_MS };
    const [turns, { memories }] = await Promise.all([
      this.recent.read(session.recent),
      text ? this.recaller.recall(caller, revision, recall) : { memories: [] },
    ]);
    const known = recollect(session, turns, memories, settings, Date.now());
    const answersQuestion = known.pending.some(({ status }) => status === 'needs_input');
    const onlyInstructs = isRecorded && !holdsSecret(text) && readInstructions(text, revision, answersQuestion).only;
    const isBehind = isRecorded && !hasHeard(stored, ask.after);
    return { known: { ...known, onlyInstructs, isBehind }, historyTokens: session.historyTokens };
  }

  private async load(id: string, after: string | undefined): Promise<Session | undefined> {
    let session = await this.store.session(id);
    for (const pauseMs of CATCH_UP_PAUSES_MS) {
      if (hasHeard(session, after)) break;
      await this.lifecycle.sleep(pauseMs);
      session = await this.store.session(id);
    }
    return session;
  }
}
