import { propertiesOf, type Revision } from '@reach/catalog';
import { digest, isObject } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { termsOf } from '@reach/search';
import { claimOf } from '../memories/claim.rules.ts';
import type { Instruction } from './session.ts';

const MAX_LENGTH = 500;

const SENTENCE_END = /(?<=[.!?])\s+(?=\P{Ll})|(?<=[。！？\n])/u;
const PLEASANTRY = /^(hi|hello|hey|ok|okay|thanks|thank you|one more thing|你好|好的|谢谢)[\s.,!。，！]*$/iu;
const QUESTION = /^(what|when|where|who|why|how|is|are|do you|does|did)\b.*\?$|吗[?？]?$/iu;
const OPENING = '(?:^|[,:;] )(?:(?:please|and|also|but|oh|just|ok|you should|you must|can you|could you),? )*';

/** "Always" and "never" instruct only where a verb of command follows: "it never came" is a complaint. */
const STANDING = new RegExp(
  [
    '\\b(?:from now on|from here on|going forward|in (?:the )?future|henceforth|by default|until further notice)\\b',
    '\\bfor (?:the rest of (?:this|the|our|today)|future reference|(?:this|the) (?:whole|entire) )',
    '\\bfor this (?:session|conversation|chat)\\b',
    '\\b(?:all|any|every)(?: of)?(?: my| our)? (?:future|later|further|following)\\b',
    `${OPENING}(?:always|never(?! mind| (?:got|received|arrived|came)\\b)|don['’]t ever) `,
    `${OPENING}(?:whenever|every time|each time|any time) (?:i|we|you)\\b`,
    `${OPENING}(?:remember|keep in mind|bear in mind|note(?!:))(?: that|:|,| my| our| i| we)`,
    // Later in a sentence, "note:" gives an argument.
    '^(?:please )?note:',
    "\\b(?:i|we)(?:['’]d| would)? (?:always (?:want|use|need|pay)|(?:always )?prefer)\\b",
    `${OPENING}for (?:all|any|every)(?: of)? (?:my|our) \\w+`,
    `${OPENING}(?:use|send|ship|deliver|bill|charge) (?=.*\\b(?:for (?:everything|anything)|whenever|every time)\\b)`,
    '\\b(?:should|must) (?:always|never)\\b',
    '以后|今后|往后|从现在(?:起|开始)|从今|一律|默认(?:用|使用|都)|记住|永远不要|每次都要|我(?:更喜欢|偏好)',
  ].join('|'),
  'giu',
);
/** A wish for something to be done now, beside the instruction. */
const ALSO_REQUESTS = /(?:\b(?:and|then|but) (?:now|first|also|then)\b|\bright now\b|现在就|顺便|先帮)/iu;
const MAY_REQUEST =
  /\b(please|can you|could you|update|change|new|wrong|missing|not|still|never|but|and i|why|where)\b|n['’]t\b|请|帮|改|没|为什么|怎么/iu;
const OWN_FACT = /^(?:\w+, )?(?:my|our)\b|^我/iu;

const VALUES = /[^\s@]+@[\w.-]+|\S*\d\S*(?: \p{Lu}\p{L}*)*|(?<=\b(?:to|in|at) )\p{Lu}\p{L}*(?: \p{Lu}\p{L}*)*/gu;
const FILLER = new Set(termsOf('use using make sure instead actually now want like prefer always all 都 用 使用'));

/** For each word that is a choice of some tool's argument, that argument. */
const choicesIn = oncePer((revision: Revision) => {
  const choices = new Map<string, string>();
  for (const tool of revision.tools) {
    for (const [name, schema] of Object.entries(propertiesOf(tool.inputSchema))) {
      const options = isObject(schema) && Array.isArray(schema.enum) ? schema.enum : [];
      for (const option of options)
        if (typeof option === 'string') for (const term of termsOf(option)) choices.set(term, name);
    }
  }
  return choices;
});

/** Two instructions are about the same thing if they differ only in their values. */
function topicOf(sentence: string, choices: Map<string, string>): string {
  const terms = termsOf(sentence.replace(STANDING, ' ').replace(VALUES, ' ')).filter((term) => !FILLER.has(term));
  const frame = new Set(terms.flatMap((term) => termsOf(choices.get(term) ?? '').join(' ') || term));
  // A ban and a wish add up: "never by courier" says nothing against "always by post".
  const isBan = /\b(never|not|don['’]t)\b|不要|别/iu.test(sentence);
  return digest('instruction', frame.size && !isBan ? [...frame].sort() : sentence);
}

export interface Reading {
  instructions: Instruction[];
  /** Whether the text holds nothing else. */
  only: boolean;
}

/** The sentences of an ask that hold for later ones too: orders, preferences, and facts such as an address. */
export function readInstructions(text: string, revision: Revision, answersQuestion = false): Reading {
  const sentences = text.split(SENTENCE_END).flatMap((part) => (PLEASANTRY.test(part.trim()) ? [] : part.trim() || []));
  const instructions: Instruction[] = [];
  let only = sentences.length > 0;
  for (const sentence of sentences) {
    const isCandidate = sentence.length <= MAX_LENGTH && !QUESTION.test(sentence);
    const claim = isCandidate && OWN_FACT.test(sentence) ? claimOf(sentence) : undefined;
    if (isCandidate && sentence.search(STANDING) >= 0) {
      instructions.push({
        text: sentence,
        topic: claim?.corrects ? claim.topic : topicOf(sentence, choicesIn(revision)),
      });
      only &&= !ALSO_REQUESTS.test(sentence);
    } else if (claim?.corrects) {
      instructions.push({ text: sentence, topic: claim.topic });
      only &&= !answersQuestion && !MAY_REQUEST.test(sentence);
    } else only = false;
  }
  return { instructions, only };
}
