import { type Field, fillersOf, LexicalIndex, spellOut, termsOf } from '@reach/search';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Findable } from './findable.ts';
import { argumentsText } from './tool-text.rules.ts';

const TOOLS_PER_TURN = 50;
const ARGUMENTS_WEIGHT = 0.5;

const field = (text: string, weight = 1): Field => ({ text: termsOf(text), weight });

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
  return { index: new LexicalIndex([...documents, ...notFor]), notForFrom };
}
