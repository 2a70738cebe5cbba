import { type Field, fillersOf, LexicalIndex, spellOut, termsOf } from '@reach/search';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Findable } from './findable.ts';
import { argumentsText } from './tool-text.rules.ts';

const TOOLS_PER_TURN = 50;
const ARGUMENTS_WEIGHT = 0.5;
/** A long description mostly lists more that the tool does. */
const LENGTH_PENALTY = 0.4;

/** Any request may have these. They can be rare in a catalog, and would then pass for telling. */
const WORDS_OF_ASKING = new Set(
  termsOf(`able assist assistance comprehensive detail find get give hello help hi how information interested kindly know
    let like look make more need provide regarding show specific sure tell thank use want what when where which who why`),
);
/** After saturation, that is about half of another word's score. */
const ASKING_SHARE = 0.35;

const shareOf = (term: string) => (WORDS_OF_ASKING.has(term) ? ASKING_SHARE : 1);
const field = (text: string, weight = 1): Field => ({ text: termsOf(text), weight, shareOf });

/** The lexical index of some tools. Document n is tool n, and the `not_for` texts follow. */
export interface ToolWords {
  index: LexicalIndex;
  /** For each tool, the document of its first `not_for` text. */
  notForFrom: number[];
}

/** Splitting thousands of texts takes a while, so calls get their turns in between. */
export async function indexWords(tools: Findable[]): Promise<ToolWords> {
  const documents: Field[][] = [];
  const notFor: Field[][] = [];
  const notForFrom: number[] = [];
  for (const { name, manifest, inputSchema } of tools) {
    const examples = manifest.examples.join('\n');
    const fields = [
      field(spellOut(name)),
      field(manifest.description),
      // Examples are worded as requests are, so even their small words tell: "your name" is not "my name".
      { text: [...termsOf(examples), ...fillersOf(examples)], weight: 1 },
      field(argumentsText(inputSchema), ARGUMENTS_WEIGHT),
    ];
    documents.push(fields);
    notForFrom.push(tools.length + notFor.length);
    // A field of their own, or their shortness would count in their favour.
    for (const text of manifest.not_for) notFor.push([...fields.map(() => field('')), field(text)]);
    if (documents.length % TOOLS_PER_TURN === 0) await nextTurn();
  }
  return { index: new LexicalIndex([...documents, ...notFor], LENGTH_PENALTY), notForFrom };
}
