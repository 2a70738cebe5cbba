import type { ModelSettings } from '@reach/contracts';
import type { wrapLanguageModel } from 'ai';

export type LanguageModel = ReturnType<typeof wrapLanguageModel>;

interface Connection {
  baseURL: string;
  apiKey?: string;
  fetch: typeof fetch;
}

interface Provider {
  /** Always passed on, or the SDK would take one from the server's environment. */
  defaultUrl?: string;
  /** The key that the SDK reads this provider's options from. */
  optionsKey: string;
  load: () => Promise<(connection: Connection, model: string) => LanguageModel>;
}

/** Each is imported when a tenant first uses it. */
export const PROVIDERS: Record<ModelSettings['provider'], Provider> = {
  openai: {
    defaultUrl: 'https://api.openai.com/v1',
    optionsKey: 'openai',
    async load() {
      const { createOpenAI } = await import('@ai-sdk/openai');
      return (connection, model) => createOpenAI(connection).responses(model);
    },
  },
  anthropic: {
    defaultUrl: 'https://api.anthropic.com/v1',
    optionsKey: 'anthropic',
    async load() {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      return (connection, model) => createAnthropic(connection).languageModel(model);
    },
  },
  gemini: {
    defaultUrl: 'https://generativelanguage.googleapis.com/v1beta',
    optionsKey: 'google',
    async load() {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
      return (connection, model) => createGoogleGenerativeAI(connection).languageModel(model);
    },
  },
  'openai-compatible': {
    optionsKey: 'server',
    async load() {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return (connection, model) => createOpenAICompatible({ name: 'server', ...connection }).chatModel(model);
    },
  },
};
