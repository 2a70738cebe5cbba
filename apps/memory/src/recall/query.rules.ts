import { termsOf } from '@reach/search';
import { splitSpeaker } from '../memories/claim.rules.ts';

export interface Part {
  text: string;
  weight: number;
}

const IS_THE_AGENT = /^(assistant|agent|ai|bot|助手|客服)$/i;
const WEIGHTS = { agent: 0.4, perLineBack: 0.9 };

/** A term that a query repeats is its topic, though not as many times over. */
const REPETITION = 0.7;

/** A query may be a piece of conversation. Then the user's lines say more than the agent's, and the latest most. */
export function partsOf(query: string): Part[] {
  const lines = query.split('\n').flatMap((text) => (text.trim() ? { text, ...splitSpeaker(text) } : []));
  if (lines.filter(({ speaker }) => speaker).length < 2) return [{ text: query, weight: 1 }];
  return lines.map(({ text, speaker = '' }, at) => ({
    text,
    weight: (IS_THE_AGENT.test(speaker) ? WEIGHTS.agent : 1) * WEIGHTS.perLineBack ** (lines.length - 1 - at),
  }));
}

export function weighTerms(parts: Part[]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const { text, weight } of parts)
    for (const term of termsOf(text)) sums.set(term, (sums.get(term) ?? 0) + weight);
  return new Map(sums.entries().map(([term, sum]) => [term, sum ** REPETITION]));
}
