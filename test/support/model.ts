import { answer, startBackend } from './backend.ts';

/** How each provider's API is asked and answers. `calls` are pairs of a name and its arguments. */
export const WIRE_FORMATS = {
  openai: {
    path: '/responses',
    read: ({ headers, body }) => ({
      key: headers.authorization?.replace('Bearer ', ''),
      user: body.input.at(-1).content[0].text,
      tools: (body.tools ?? []).map(({ name, parameters }) => ({ name, schema: parameters })),
    }),
    write: (text, calls) => ({
      id: 'resp_1',
      created_at: 1,
      model: 'm',
      output: [
        ...(text
          ? [
              {
                type: 'message',
                role: 'assistant',
                id: 'msg_1',
                content: [{ type: 'output_text', text, annotations: [] }],
              },
            ]
          : []),
        ...calls.map(([name, args], n) => ({
          type: 'function_call',
          id: `fc_${n}`,
          call_id: `call_${n}`,
          name,
          arguments: JSON.stringify(args),
        })),
      ],
      usage: { input_tokens: 90, output_tokens: 10 },
    }),
  },
  'openai-compatible': {
    path: '/chat/completions',
    read: ({ headers, body }) => ({
      key: headers.authorization?.replace('Bearer ', ''),
      user: body.messages.at(-1).content,
      tools: (body.tools ?? []).map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
    }),
    write: (text, calls) => ({
      choices: [
        {
          message: {
            role: 'assistant',
            content: text ?? null,
            tool_calls: calls.map(([name, args], n) => ({
              id: `call_${n}`,
              type: 'function',
              function: { name, arguments: JSON.stringify(args) },
            })),
          },
          finish_reason: calls.length ? 'tool_calls' : 'stop',
        },
      ],
      usage: { prompt_tokens: 90, completion_tokens: 10 },
    }),
  },
  anthropic: {
    path: '/messages',
    read: ({ headers, body }) => ({
      key: headers['x-api-key'],
      user: body.messages.at(-1).content[0].text,
      tools: (body.tools ?? []).map(({ name, input_schema: schema }) => ({ name, schema })),
    }),
    write: (text, calls) => ({
      type: 'message',
      id: 'msg_1',
      model: 'm',
      content: [
        ...(text ? [{ type: 'text', text }] : []),
        ...calls.map(([name, input], n) => ({ type: 'tool_use', id: `toolu_${n}`, name, input })),
      ],
      stop_reason: calls.length ? 'tool_use' : 'end_turn',
      usage: { input_tokens: 90, output_tokens: 10 },
    }),
  },
  gemini: {
    path: '/models/m:generateContent',
    read: ({ headers, body }) => ({
      key: headers['x-goog-api-key'],
      user: body.contents.at(-1).parts[0].text,
      tools: (body.tools?.[0].functionDeclarations ?? []).map((tool) => ({
        name: tool.name,
        schema: tool.parametersJsonSchema ?? tool.parameters,
      })),
    }),
    write: (text, calls) => ({
      candidates: [
        {
          content: {
            role: 'model',
            parts: [...(text ? [{ text }] : []), ...calls.map(([name, args]) => ({ functionCall: { name, args } }))],
          },
          finishReason: 'STOP',
        },
      ],
      usageMetadata: { promptTokenCount: 90, candidatesTokenCount: 10, totalTokenCount: 100 },
    }),
  },
};

/** A loopback server that speaks every provider's format, and says what its script does. */
export async function startScriptedModel() {
  const server = await startBackend();
  let [script, requests] = [[], []];
  for (const [provider, { path, read, write }] of Object.entries(WIRE_FORMATS)) {
    server.on(provider, (hit, response) => {
      if (hit.url !== `/${provider}${path}`) return answer(response, 404);
      const request = read(hit);
      const turn = script[Math.min(requests.push({ ...request, prompt: JSON.parse(request.user) }), script.length) - 1];
      if (typeof turn === 'function') return turn(response);
      return typeof turn === 'string' ? write(turn, []) : write(undefined, turn);
    });
  }
  return {
    settingsFor: (provider: string, more = {}) => ({
      provider,
      model: 'm',
      url: `${server.url}/${provider}`,
      api_key: { secret: 'model' },
      timeout_ms: 30_000,
      ...more,
    }),
    /** Each turn is a text, a list of calls, or a function that misbehaves. The last repeats. Returns the requests to come. */
    says(...turns) {
      script = turns;
      return (requests = []);
    },
    close: () => server.close(),
  };
}
