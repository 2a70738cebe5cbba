import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import type { Revision, Tool } from '@reach/catalog';
import {
  deadlineExceeded,
  describeRecollection,
  type Notice,
  reachError,
  type ReachError,
  RecallContext,
  type Recollection,
  requestKey,
} from '@reach/contracts';
import { Models } from '@reach/models';
import { Interrupted } from '@reach/runtime';
import { log, type Trace } from '@reach/telemetry';
import { RunStore } from '../runs/run.store.ts';
import { deadlineOf, type Run, type RunRequest } from '../runs/run.ts';
import { ToolFinder } from '../search/tool-finder.ts';
import { candidatesFor } from './choosing.rules.ts';
import type { Conversation, Decision, Move, Outlook, Situation } from './decision.ts';
import { answerPlainly, askToRestate, respondByRule } from './dialogue.rules.ts';
import { ModelChooser } from './model-chooser.ts';
import { languageOf } from './phrases.ts';

const RECALL_WITHIN_MS = 1500;
const WITHOUT_MEMORY: Notice = {
  type: 'memory_unavailable',
  message: 'Memory did not answer, so the ask went on without it.',
};
const MEMORY_BEHIND: Notice = {
  type: 'memory_unavailable',
  message: "Memory had not yet recorded the session's latest turns, so the ask went on without them.",
};
const NOTHING_FOUND: Situation['found'] = { candidates: [], match: 'none', degraded: false };
const BY_RULE: Decision['record'] = { by: 'rule', candidates: [], exchanges: [], notices: [] };

/** Gathers what an ask's next decision goes by, and has it made by rule or by a model. It stores nothing. */
@Injectable()
export class Decider {
  constructor(
    private readonly bus: Bus,
    private readonly store: RunStore,
    private readonly finder: ToolFinder,
    private readonly models: Models,
    private readonly chooser: ModelChooser,
  ) {}

  async decide(run: Run, revision: Revision, trace: Trace): Promise<Decision> {
    const { request, outlook } = run;
    try {
      return outlook ? await this.followUp(run, outlook, revision, trace) : await this.open(request, revision, trace);
    } catch (err) {
      if (err instanceof Interrupted) throw err;
      // It would fail again each time that the run came due, and never end.
      log.error({ err, trace_id: trace.id }, 'a decision failed');
      const error = reachError('unavailable', 'The ask could not be worked out. The log has the cause.');
      return refusalOf(request, error, outlook);
    }
  }

  private async open(request: RunRequest, revision: Revision, trace: Trace): Promise<Decision> {
    const { caller, session, origin, text = '' } = request;
    // After a restart it may be long since the ask was admitted.
    if (Date.now() > deadlineOf(request, revision)) return refusalOf(request, deadlineExceeded());

    const stored = session === undefined || origin.parent ? undefined : await this.store.conversationOf(request);
    const [recalled, found] = await Promise.all([this.recall(request, stored, trace), this.find(request, revision)]);
    trace.set({ 'reach.match': found.match, 'reach.search_degraded': found.degraded });
    const hasLapsed =
      recalled?.archived || (stored && origin.receivedAt - stored.at > revision.settings.memory.session_idle_ms);
    const conversation = hasLapsed ? undefined : stored;
    const language = languageOf(text, stored?.language);
    const situation = { ...this.situationOf(request, revision), language, found, conversation, recalled };

    const model = this.models.of(revision, 'main');
    const context = recalled && model ? describeRecollection(recalled) : '';
    const outlook: Outlook = { language, byModel: model !== undefined, candidates: [], context };
    const record = {
      ...BY_RULE,
      candidates: found.candidates.map(({ tool, score, reasons }) => ({ tool: tool.name, score, reasons })),
      notices: recalled?.isBehind ? [MEMORY_BEHIND] : recalled || origin.parent ? [] : [WITHOUT_MEMORY],
    };
    const plain = (hasLapsed ? askToRestate(situation, stored) : undefined) ?? answerPlainly(situation);
    const candidates = model && !plain ? candidatesFor(situation) : [];
    if (!model || !candidates.length) return { ...(plain ?? respondByRule(situation)), outlook, record, conversation };

    const briefing = { text, context, conversation, steps: [] };
    const { move, exchanges, notices } = await this.chooser.choose(
      { model, spender: { caller, session }, candidates, situation, briefing },
      trace,
    );
    return {
      ...(move ? { move } : respondByRule(situation)),
      outlook: { ...outlook, byModel: move !== undefined, candidates: candidates.map(({ name }) => name) },
      record: { ...record, by: move ? 'model' : 'rule', exchanges, notices: [...record.notices, ...notices] },
      conversation,
    };
  }

  private async followUp(
    { request, steps, conversation }: Run,
    outlook: Outlook,
    revision: Revision,
    trace: Trace,
  ): Promise<Decision> {
    const { caller, session, text = '' } = request;
    const model = this.models.of(revision, 'main');
    const byTemplate: Move = { kind: 'reply' };
    if (!model) return { move: byTemplate, outlook, record: BY_RULE };
    const mayPage = steps.some(({ result }) => result?.omitted?.some(({ page }) => page));
    const candidates = [...outlook.candidates, ...(mayPage ? ['reach.get_page'] : [])].map((name) =>
      revision.tool(name),
    );
    const situation = {
      ...this.situationOf(request, revision),
      language: outlook.language,
      found: NOTHING_FOUND,
      conversation,
    };
    const briefing = { text, context: outlook.context, conversation, steps };
    const { move, ...record } = await this.chooser.choose(
      { model, spender: { caller, session }, candidates, situation, briefing },
      trace,
    );
    return { move: move ?? byTemplate, outlook, record: { ...BY_RULE, ...record, by: move ? 'model' : 'rule' } };
  }

  private situationOf(request: RunRequest, revision: Revision) {
    const mayUse = (tool: Tool) => mayAskFor(request, tool) && this.finder.isOffered(tool, request.caller);
    return { id: request.id, key: requestKey(request), text: request.text ?? '', revision, mayUse };
  }

  private async find(request: RunRequest, revision: Revision): Promise<Situation['found']> {
    const limit = revision.settings.asks.candidates;
    const found = await this.finder.find(revision, request.caller, request.text ?? '', 2 * limit);
    const candidates = found.candidates.filter(({ tool }) => mayAskFor(request, tool)).slice(0, limit);
    const hasLostItsLead = found.match === 'sure' && candidates[0] !== found.candidates[0];
    return { ...found, candidates, match: hasLostItsLead ? 'none' : found.match };
  }

  private async recall(
    { caller, session, origin, text = '' }: RunRequest,
    stored: Conversation | undefined,
    trace: Trace,
  ): Promise<Recollection | undefined> {
    if (origin.parent) return undefined;
    // A write that is still under way, or awaits approval, has no outcome for memory to wait for.
    const after = stored?.writing === stored?.turn ? undefined : stored?.turn;
    return this.bus
      .ask(RecallContext, { caller, session, text, after }, trace, RECALL_WITHIN_MS)
      .catch(() => undefined);
  }
}

export const refusalOf = ({ text = '' }: RunRequest, error: ReachError, outlook?: Outlook): Decision => ({
  move: { kind: 'refuse', error },
  outlook: outlook ?? { language: languageOf(text), byModel: false, candidates: [], context: '' },
  record: BY_RULE,
});

/** Built-in tools without a scope serve agents, not their users. A delegated ask gets no flow, so it can't come round to itself. */
const mayAskFor = ({ origin, readsOnly }: RunRequest, tool: Tool): boolean =>
  !(tool.isBuiltIn && !tool.manifest.auth_scopes.length) &&
  !(tool.flow && origin.parent) &&
  !(readsOnly && tool.isWrite);
