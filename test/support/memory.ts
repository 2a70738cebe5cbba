import { until } from './waiting.ts';

export const MEMORY_ROLES = { user: { scopes: ['use', 'reach.memory'] } };

/** One user's memory tools. Each throws unless its call succeeds. */
export function memoryOf(reach, user: string | undefined, identity = {}) {
  const as = { user, roles: ['user'], ...identity };
  const call = async (tool: string, args = {}, more = {}) =>
    (await reach.post({ tool, arguments: args, ...more }, as)).body;
  const output = async (tool: string, args, more?) => {
    const result = await call(tool, args, more);
    if (result.status !== 'succeeded') throw new Error(`${tool}: ${JSON.stringify(result)}`);
    return result.output;
  };
  const memory = {
    as,
    call,
    ask: async (text: string, session?: string) =>
      (await reach.http('POST', '/v1/asks', { as, body: { text, session } })).body,
    remember: async (text: string, more = {}) => (await output('reach.remember', { text, ...more })).id,
    recall: async (query: string, more = {}) => (await output('reach.recall', { query, ...more })).memories,
    texts: async (query: string, more = {}) => (await memory.recall(query, more)).map(({ text }) => text),
    forget: async (args) => (await output('reach.forget', args)).forgotten,
    session: (session: string, query?: string) => output('reach.recall_session', { query }, { session }),
    /** Outcomes are written after their results are given. */
    sessionWith: (session: string, text: string) =>
      until(`"${text}" in session ${session}`, async () => {
        const known = await memory.session(session);
        return known.context.includes(text) && known;
      }),
  };
  return memory;
}
