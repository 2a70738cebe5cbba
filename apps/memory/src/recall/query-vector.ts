import { canRead, type Embedder, toUnitLength, type Vector } from '@reach/search';
import { partsOf } from './query.rules.ts';

const MAX_LINES = 8;

const weightedMean = (vectors: Vector[], weights: number[]) =>
  toUnitLength(
    vectors[0]!.map((_, at) => vectors.reduce((sum, vector, which) => sum + weights[which]! * vector[at]!, 0)),
  );

/**
 * A query's vector, stretched so that the differences between its similarities are of one size whatever the model.
 * Nothing if there is no model, or none that knows the query's language.
 */
export async function queryVector(embedder: Embedder, query: string): Promise<Vector | undefined> {
  if (!embedder.model) return undefined;
  const profile = await embedder.profile();
  if (!canRead(profile, query)) return undefined;
  // Small models are trained on sentences, so a conversation is read line by line as well as whole.
  const parts = partsOf(query);
  const lines = parts.length > 1 ? parts.slice(-MAX_LINES) : [];
  const [whole, ...ofLines] = await embedder.embed([query, ...lines.map(({ text }) => text)], 'query');
  const weights = lines.map(({ weight }) => weight);
  const vector = lines.length ? weightedMean([whole!, weightedMean(ofLines, weights)], [1, 1]) : whole!;
  return vector.map((value) => value / (1 - profile.floor));
}
