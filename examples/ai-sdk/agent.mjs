// An AI SDK agent whose tools run through Agent-Reach. Any server with OpenAI's chat API can be the model.
//
//   MODEL_URL=http://127.0.0.1:11434/v1 MODEL=qwen3 node agent.mjs "Where is order A-000017?"
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ReachClient } from 'agent-reach/client';
import { generateText, stepCountIs } from 'ai';

const { REACH_URL = 'http://127.0.0.1:8700', REACH_TOKEN, MODEL_URL, MODEL, MODEL_API_KEY } = process.env;

const reach = new ReachClient({ url: REACH_URL, token: REACH_TOKEN });
const provider = createOpenAICompatible({ name: 'model', baseURL: MODEL_URL, apiKey: MODEL_API_KEY });

const { text } = await generateText({
  model: provider(MODEL),
  tools: await reach.aiTools({
    session: crypto.randomUUID(),
    onProgress: ({ tool, status, approval_id = '' }) => console.error(tool, status, approval_id),
  }),
  stopWhen: stepCountIs(8),
  prompt: process.argv[2],
});
console.log(text);
