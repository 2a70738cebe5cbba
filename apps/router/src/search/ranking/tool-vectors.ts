import {
  canRead,
  centreOf,
  closeness,
  type Embedder,
  embedPassages,
  type ModelProfile,
  similarity,
  spellOut,
  type Vector,
  type VectorCache,
} from '@reach/search';
import type { Findable } from './findable.ts';
import { sentencesOf } from './tool-text.rules.ts';

/** The rest of a tool's closeness comes from the centre of all its texts. */
const NEAREST_TEXT_SHARE = 0.3;
/** In one text, an odd name or a long sentence can drown the rest. So each is embedded alone too, and they are merged. */
const WEIGHTS = { whole: 2, sentences: 1, name: 0.5 };

interface Embedded {
  /** Its name with its description, then its examples. */
  texts: { text: string; vector: Vector }[];
  centre: Vector;
  notFor: (Vector | undefined)[];
}

/** What some tools mean to one model. Tools are given by their positions. */
export class ToolVectors {
  private constructor(
    readonly profile: ModelProfile,
    private readonly tools: Embedded[],
  ) {}

  static async of(tools: Findable[], embedder: Embedder, cache: VectorCache): Promise<ToolVectors> {
    const profile = await embedder.profile();
    const readable = (text: string) => text.trim() !== '' && canRead(profile, text);
    const passages = tools.map(({ name, manifest: { description, examples, not_for: notFor } }) => ({
      name: spellOut(name),
      whole: readable(description) ? `${spellOut(name)}: ${description}` : spellOut(name),
      sentences: sentencesOf(description).filter(readable),
      examples: examples.filter(readable),
      notFor,
    }));
    const all = passages.flatMap(({ name, whole, sentences, examples, notFor }) => [
      name,
      whole,
      ...sentences,
      ...examples,
      ...notFor.filter(readable),
    ]);
    const vectors = await embedPassages(embedder, cache, all);
    const vectorOf = (text: string) => vectors.get(text)!;
    const embedded = passages.map(({ name, whole, sentences, examples, notFor }) => {
      const views = [vectorOf(whole), centreOf(sentences.map(vectorOf)) ?? vectorOf(whole), vectorOf(name)];
      const texts = [
        { text: whole, vector: centreOf(views, [WEIGHTS.whole, WEIGHTS.sentences, WEIGHTS.name])! },
        ...examples.map((text) => ({ text, vector: vectorOf(text) })),
      ];
      const centre = centreOf(texts.map(({ vector }) => vector))!;
      return { texts, centre, notFor: notFor.map((text) => vectors.get(text)) };
    });
    return new ToolVectors(profile, embedded);
  }

  /** A quick score for every tool, to choose those that deserve a closer look. */
  scan(query: Vector): Float32Array {
    const scores = new Float32Array(this.tools.length);
    this.tools.forEach(({ centre }, at) => (scores[at] = similarity(query, centre)));
    return scores;
  }

  /** How close a tool is, from 0 to 1, and which example is nearest if one is nearer than its description. */
  compare(query: Vector, at: number): { closeness: number; example?: string } {
    const { texts, centre } = this.tools[at]!;
    const cosines = texts.map(({ vector }) => similarity(query, vector));
    const nearest = cosines.reduce((a, b) => Math.max(a, b));
    const cosine = NEAREST_TEXT_SHARE * nearest + (1 - NEAREST_TEXT_SHARE) * similarity(query, centre);
    const example = nearest === cosines[0] ? undefined : texts[cosines.indexOf(nearest)]?.text;
    return { closeness: closeness(this.profile, cosine), example };
  }

  compareNotFor(query: Vector, at: number, nth: number): number {
    const vector = this.tools[at]?.notFor[nth];
    return vector ? closeness(this.profile, similarity(query, vector)) : 0;
  }
}
