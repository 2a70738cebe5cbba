import { AddressRefused, MissingSecret } from '@reach/catalog';
import type { JsonObject, ModelSettings } from '@reach/contracts';
import { log, metrics, Trace } from '@reach/telemetry';
import { type LanguageModel, PROVIDERS } from './providers.client.ts';

type CallOptions = Parameters<LanguageModel['doGenerate']>[0];

export interface ModelTool {
  /** A portable alias. */
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface Prompt {
  system: string;
  user: string;
  tools?: ModelTool[];
  /** By default the model's `timeout_ms`. */
  budgetMs?: number;
  maxOutputTokens?: number;
  trace?: Trace;
}

export interface ModelAnswer {
  text: string;
  /** `input` is JSON as the model wrote it. Neither it nor the name has been checked. */
  calls: { name: string; input: string }[];
  /** In and out. Zero if the server doesn't say. */
  tokens: number;
}

/** As the `gen_ai` conventions spell them. */
const PROVIDER_NAMES: Record<string, string> = { gemini: 'gcp.gemini' };

/** The message is fit for an agent. The provider's own words go to the log. */
export class ModelFailed extends Error {}

function explain(error: unknown): string {
  const { statusCode, cause } = error as { statusCode?: number; cause?: unknown };
  if (error instanceof MissingSecret) return 'has no API key';
  if (error instanceof AddressRefused || cause instanceof AddressRefused) return 'is at an address that is not allowed';
  if (statusCode === undefined) return 'gave no answer';
  return statusCode < 300 ? 'gave an answer that could not be read' : `answered HTTP ${statusCode}`;
}

/** One tenant's model. */
export class Model {
  constructor(
    readonly settings: ModelSettings,
    private readonly tenant: string,
    private readonly keyOf: () => Promise<string | undefined>,
    private readonly fetch: typeof globalThis.fetch,
  ) {}

  /** Imports the provider's code, for a caller that counts the time of several requests. */
  async load(): Promise<void> {
    await PROVIDERS[this.settings.provider].load();
  }

  /** One request, never repeated. Throws ModelFailed, also when the budget runs out. */
  async generate({
    system,
    user,
    tools,
    budgetMs,
    maxOutputTokens,
    trace = Trace.unrecorded(),
  }: Prompt): Promise<ModelAnswer> {
    const { provider, model, url, options, temperature, timeout_ms, max_output_tokens } = this.settings;
    const { load, defaultUrl = '', optionsKey } = PROVIDERS[provider];
    const connect = await load();
    const abortSignal = AbortSignal.timeout(Math.max(0, Math.ceil(budgetMs ?? timeout_ms)));
    const span = trace.child(`chat ${model}`, 'client').set({
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': PROVIDER_NAMES[provider] ?? provider,
      'gen_ai.request.model': model,
    });
    const labels = { tenant: this.tenant, model };
    const startedAt = performance.now();
    let outcome = 'ok';
    let apiKey: string | undefined;
    try {
      apiKey = await this.keyOf();
      // The provider's own interface gives a call's arguments as text, so that long integers keep their digits.
      const { content, usage } = await connect(
        { baseURL: url ?? defaultUrl, apiKey, fetch: this.fetch },
        model,
      ).doGenerate({
        prompt: [
          { role: 'system', content: system },
          { role: 'user', content: [{ type: 'text', text: user }] },
        ],
        tools: tools?.map((tool) => ({ type: 'function', strict: provider === 'openai' ? false : undefined, ...tool })),
        temperature,
        maxOutputTokens: maxOutputTokens ?? max_output_tokens,
        providerOptions: {
          [optionsKey]: { ...(provider === 'openai' && { store: false }), ...options },
        } as CallOptions['providerOptions'],
        abortSignal,
      });
      const [input, output] = [usage.inputTokens.total ?? 0, usage.outputTokens.total ?? 0];
      span.set({ 'gen_ai.usage.input_tokens': input, 'gen_ai.usage.output_tokens': output });
      metrics.modelTokens.record({ ...labels, type: 'input' }, Math.max(0, input));
      metrics.modelTokens.record({ ...labels, type: 'output' }, Math.max(0, output));
      return {
        text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
        calls: content.flatMap((part) => (part.type === 'tool-call' ? { name: part.toolName, input: part.input } : [])),
        tokens: input + output,
      };
    } catch (error) {
      const failure = new ModelFailed(`The model ${abortSignal.aborted ? 'did not answer in time' : explain(error)}.`);
      const said = (error as Error).message;
      log.warn(
        { tenant: this.tenant, model, cause: (apiKey ? said.replaceAll(apiKey, '[key]') : said).slice(0, 500) },
        failure.message,
      );
      outcome = 'failed';
      span.fail(abortSignal.aborted ? 'timeout' : 'model_failed');
      throw failure;
    } finally {
      metrics.modelSeconds.record({ ...labels, outcome }, (performance.now() - startedAt) / 1000);
      span.end();
    }
  }
}
