import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { schemaForModel, type Tool } from '@reach/catalog';
import { ChargeModelTokens, CheckModelTokens, type Spender, stringifyJson, type TrailRound } from '@reach/contracts';
import { type Model, ModelFailed } from '@reach/models';
import { countTokens, Unavailable } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import type { Move, Situation } from './decision.ts';
import { type Briefing, offerOf, promptFor, SYSTEM_PROMPT } from './prompt.rules.ts';
import { moveFor, readProposal } from './proposal.rules.ts';

const MAX_ATTEMPTS = 3;
const QUOTA_WITHIN_MS = 2000;

export interface Consultation {
  /** Absent if the model failed; `notices` then says how. */
  move?: Move;
  exchanges: TrailRound['exchanges'];
  notices: TrailRound['notices'];
}

export interface Consulting {
  model: Model;
  spender: Spender;
  candidates: Tool[];
  situation: Situation;
  briefing: Briefing;
}

/** Puts a decision to the tenant's model, and gives it its mistakes back while its time lasts. */
@Injectable()
export class ModelChooser {
  constructor(private readonly bus: Bus) {}

  async choose(consulting: Consulting, trace: Trace): Promise<Consultation> {
    const { spender } = consulting;
    const exchanges: Consultation['exchanges'] = [];
    try {
      const { refusal } = await this.bus.ask(CheckModelTokens, spender, trace, QUOTA_WITHIN_MS);
      if (refusal) throw new ModelFailed(refusal.message);
      return { move: await this.converse(consulting, exchanges, trace), exchanges, notices: [] };
    } catch (error) {
      if (!(error instanceof ModelFailed || error instanceof Unavailable)) throw error;
      return {
        exchanges,
        notices: [{ type: 'model_unavailable', message: `${error.message} The ask went on without the model.` }],
      };
    } finally {
      const tokens = exchanges.reduce((sum, exchange) => sum + exchange.tokens, 0);
      if (tokens) await this.bus.send(ChargeModelTokens, { ...spender, id: crypto.randomUUID(), tokens }, trace);
    }
  }

  private async converse(
    { model, candidates, situation, briefing }: Consulting,
    exchanges: Consultation['exchanges'],
    trace: Trace,
  ): Promise<Move> {
    const { provider } = model.settings;
    const dialect = provider === 'openai-compatible' ? 'openai' : provider;
    const tools = candidates.map((tool) => offerOf(tool, schemaForModel(tool.inputSchema, dialect)));
    await model.load();
    const until = Date.now() + model.settings.timeout_ms;
    for (let mistakes: string[] | undefined; ;) {
      const user = promptFor({ ...briefing, mistakes });
      const exchange = { prompt: promptFor({ ...briefing, mistakes }, false), answer: '', tokens: 0 };
      exchanges.push(exchange);
      const prompt = { system: SYSTEM_PROMPT, user, tools: tools.length ? tools : undefined };
      const answer = await model.generate({ ...prompt, budgetMs: until - Date.now(), trace });
      exchange.answer = stringifyJson({ text: answer.text, calls: answer.calls });
      exchange.tokens = answer.tokens || countTokens(stringifyJson(prompt) + exchange.answer);

      const proposal = readProposal(answer, candidates, situation, briefing);
      mistakes = proposal.mistakes;
      if (mistakes.length && exchanges.length < MAX_ATTEMPTS) continue;
      if (proposal.calls.length < answer.calls.length) throw new ModelFailed('The model gave no usable call.');
      return moveFor(proposal, answer.text, situation, briefing);
    }
  }
}
