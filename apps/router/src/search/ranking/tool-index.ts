import { MAX_QUERY_CHARACTERS } from '@reach/catalog';
import type { Domains } from '@reach/contracts';
import { best, blend, canRead, type Vector } from '@reach/search';
import type { Found } from '../found.ts';
import { byExamples } from './examples.rules.ts';
import type { Findable } from './findable.ts';
import { partsOf } from './parts.rules.ts';
import { Steering } from './steering.rules.ts';
import type { ToolVectors } from './tool-vectors.ts';
import { indexWords, type ToolWords } from './tool-words.ts';
import { rank, type Ranked, type Scored, verdictOn } from './verdict.rules.ts';

export interface SearchOptions<T> {
  limit: number;
  accepts?: (tool: T) => boolean;
  /** The caller's. Without them every domain applies. */
  scopes?: ReadonlySet<string>;
  minScore?: number;
  /** Absent without a model. Either function resolves with nothing if the model can't help just now. */
  model?: {
    vectors(): Promise<ToolVectors | undefined>;
    embed(texts: string[]): Promise<Vector[] | undefined>;
  };
}

/** The whole text and then its parts, each with its lexical scores and perhaps its vector. */
interface Query {
  texts: string[];
  lexical: Float32Array[];
  meaning?: { tools: ToolVectors; vectors: Vector[] };
}

/** How many tools each way of looking may put forward for full scoring. */
const SHORTLIST = { whole: 100, part: 20 };
/** One vector says less about a tool than those of many examples, so its words count for more. */
const LEXICAL_SHARE = { bare: 0.4, withExamples: 0.3 };
const WORDS_SHOWN = 5;

/** Search over tools that never change. */
export class ToolIndex<T extends Findable> {
  private constructor(
    private readonly tools: T[],
    private readonly words: ToolWords,
    private readonly steering: Steering,
  ) {}

  static async of<T extends Findable>(tools: T[], domains: Domains): Promise<ToolIndex<T>> {
    return new ToolIndex(tools, await indexWords(tools), new Steering(tools, domains));
  }

  async search(request: string, options: SearchOptions<T>): Promise<Found<T>> {
    const text = request.trim().slice(0, MAX_QUERY_CHARACTERS);
    const accepts = (at: number) => at < this.tools.length && options.accepts?.(this.tools[at]!) !== false;
    const named = this.steering.named(text);
    const isName = named !== undefined && accepts(named);

    const texts = [text, ...partsOf(text)];
    const { meaning, degraded = false } = isName || !text ? {} : await embedQuery(texts, options.model);
    const query = { texts, meaning, lexical: texts.map((part) => this.words.index.scores(part)) };
    const steers = this.steering.steers(text, options.scopes, accepts);
    if (isName) steers.set(named, { lift: 1, reason: 'its name' });

    const shortlist = new Set([
      ...steers.keys(),
      ...query.lexical.flatMap((scores, part) => best(scores, part ? SHORTLIST.part : SHORTLIST.whole, accepts)),
      ...(meaning ? best(meaning.tools.scan(meaning.vectors[0]!), SHORTLIST.whole, accepts) : []),
    ]);
    const ranked = rank(
      Array.from(shortlist, (at) => {
        const scored = this.score(query, at);
        const steer = steers.get(at);
        if (steer?.reason === 'its name') return { ...scored, steer, ruledOutBy: undefined };
        return scored.ruledOutBy === undefined ? { ...scored, steer } : scored;
      }),
    );
    const matches = this.words.index.matches(text);
    return {
      candidates: ranked.slice(0, options.limit).map((entry) => ({
        tool: entry.tool,
        score: Number(entry.score.toPrecision(3)),
        reasons: reasonsFor(entry, query, matches(entry.at)),
      })),
      match: isName ? 'sure' : verdictOn(ranked, meaning ? 'meaning' : 'words', options.minScore),
      degraded,
    };
  }

  private score({ lexical, meaning }: Query, at: number): Scored<T> {
    const tool = this.tools[at]!;
    const share = byExamples(tool, LEXICAL_SHARE);
    const scores = lexical.map((words, part) =>
      meaning ? blend(words[at]!, meaning.tools.compare(meaning.vectors[part]!, at).closeness, share) : words[at]!,
    );
    const isNearer = (part: number, nth: number) => {
      const words = lexical[part]![this.words.notForFrom[at]! + nth]!;
      const score = meaning ? blend(words, meaning.tools.compareNotFor(meaning.vectors[part]!, at, nth), share) : words;
      return score > scores[part]!;
    };
    // It is judged where it does best, because another part may well ask for what it is not for.
    const strongest = scores.indexOf(Math.max(...scores));
    return { at, tool, scores, ruledOutBy: tool.manifest.not_for.find((_, nth) => isNearer(strongest, nth)) };
  }
}

async function embedQuery(
  texts: string[],
  model: SearchOptions<never>['model'],
): Promise<{ meaning?: Query['meaning']; degraded?: boolean }> {
  if (!model) return {};
  const tools = await model.vectors();
  if (tools && !canRead(tools.profile, texts[0]!)) return {};
  const vectors = tools && (await model.embed(texts));
  return vectors ? { meaning: { tools, vectors } } : { degraded: true };
}

function reasonsFor({ at, steer, parts, ruledOutBy }: Ranked, { texts, meaning }: Query, words: string[]): string[] {
  // A Chinese character says nothing more beside a pair that holds it.
  const shown = words.filter(
    (word) => word.length > 1 || !words.some((other) => other.length === 2 && other.includes(word)),
  );
  const near = meaning?.tools.compare(meaning.vectors[0]!, at);
  const nearest = near?.example ? `the example "${near.example}"` : 'its description';
  return [
    steer?.reason,
    ...parts.map((part) => `the best for "${texts[part]}"`),
    shown.length > 0 && `the words ${shown.slice(0, WORDS_SHOWN).join(', ')}`,
    near?.closeness && `a likeness of ${near.closeness.toFixed(2)} in meaning, most to ${nearest}`,
    ruledOutBy !== undefined && `ranked down: it is not for "${ruledOutBy}"`,
  ].filter((reason) => typeof reason === 'string');
}
