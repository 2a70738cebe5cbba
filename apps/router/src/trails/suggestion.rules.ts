import type { Revision, Tool } from '@reach/catalog';
import type { LabelledRoute, RouteSuggestion } from '@reach/contracts';
import { termsOf } from '@reach/search';
import { termsOfTool } from '../asks/choosing.rules.ts';

const MAX_SUGGESTED = 10;
const MAX_EXAMPLE_LENGTH = 200;
const MIN_KEYWORD_USES = 2;
const WORDS = new Intl.Segmenter(undefined, { granularity: 'word' });

/** Ids and redacted parts say nothing about the tool. */
const asExample = (query: string) =>
  query
    .replace(/\[[a-z]+\]|[\w-]*\d[\w-]*/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();

const wordsIn = (example: string) =>
  new Set(
    [...WORDS.segment(example.toLowerCase())].flatMap(({ segment }) =>
      segment.length > 1 && termsOf(segment).length ? segment : [],
    ),
  );

/** For each tool: wordings that it has no words for, and the words that recur in them and in no other tool's. */
export function suggestFrom(routes: LabelledRoute[], revision: Revision): RouteSuggestion[] {
  const labelled = routes
    .toSorted((a, b) => Number(b.verdict === 'corrected') - Number(a.verdict === 'corrected'))
    .flatMap(({ query, tools: [name = ''] }) => {
      const [tool, example] = [revision.findTool(name), asExample(query.slice(0, 2 * MAX_EXAMPLE_LENGTH))];
      return tool && !tool.isBuiltIn && example.length <= MAX_EXAMPLE_LENGTH ? { tool, example } : [];
    });
  const isNewTo = (tool: Tool, text: string) => termsOf(text).some((term) => !termsOfTool(tool).has(term));
  const uses = Map.groupBy(
    labelled.flatMap(({ tool, example }) => [...wordsIn(example)].map((word) => ({ word, tool }))),
    ({ word }) => word,
  );
  const keywords = [...uses.values()]
    .filter(
      (all) =>
        all.length >= MIN_KEYWORD_USES && all.every(({ tool, word }) => tool === all[0]?.tool && isNewTo(tool, word)),
    )
    .toSorted((a, b) => b.length - a.length)
    .flatMap(([first]) => first ?? []);
  const keywordsByTool = Map.groupBy(keywords, ({ tool }) => tool);

  return [...Map.groupBy(labelled, ({ tool }) => tool)].flatMap(([tool, own]) => {
    const examples = [...new Set(own.map(({ example }) => example))].filter((example) => isNewTo(tool, example));
    const words = (keywordsByTool.get(tool) ?? []).map(({ word }) => word);
    return examples.length
      ? { tool: tool.name, examples: examples.slice(0, MAX_SUGGESTED), keywords: words.slice(0, MAX_SUGGESTED) }
      : [];
  });
}
