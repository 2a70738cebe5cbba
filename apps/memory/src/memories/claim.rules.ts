import { digest } from '@reach/contracts';
import { termsOf } from '@reach/search';
import type { Claim, NewMemory } from './memory.ts';

const MAX_STATEMENT_LENGTH = 240;

/** What someone has one of at a time. "My dog is ill" adds to "my dog is brown", but a new address ends the old one. */
const SINGLE_VALUED =
  /\b(address|e-?mail|phone|number|name|city|country|home|location|language|time ?zone|birthday|age|employer|title|manager|plan|tier|size|budget|currency|method|status|stage|deadline|preference|contact|id)$|\b(favou?rite|preferred|default|current)\b|(地址|邮箱|电话|号码|手机号|名字|姓名|城市|语言|时区|生日|年龄|尺码|预算|状态|方式|偏好)$|最喜欢|首选|默认/iu;

/** An entity such as "Mexico City" or "home" is a thing that many memories are about, though it ends like an attribute. */
const NAMES_A_THING = /^\p{Lu}.* (?:City|Home|Plan|Manager|Stage)$|^(?:[Cc]ontact|[Hh]ome|[Mm]anager)$/u;
const WHOSE = / (?:for|of|on) .*/iu;

const PREAMBLE = /^(?:(?:actually|correction|update|note|no|sorry|oh|by the way|更正|其实|对了)\s*[,:，：]\s*)+/iu;
const SPEAKER =
  /^(?:\[[^\]\n]{1,60}\]\s*)?<?(\p{Lu}[\p{L}'’.-]{0,30}(?: \p{Lu}[\p{L}'’.-]{0,30}){0,2}|user|assistant|\p{sc=Han}{2,4})>?[:：]\s*/u;
const SEVERAL_SENTENCES_OR_A_QUESTION = /[?？]|[.!]\s+\p{Lu}\p{Ll}*\s+\p{Ll}|[。！;；\n]\s*\S/u;
const NOT_PART_OF_A_SUBJECT = /\b(new|current|now|user|customer|just|recently)\b|['’]s\b|现在|新的?|已经?|的|用户/giu;
const NAMES_NOTHING = /^(it|this|that|there|they|he|she|these|those|这|那|他|她|它)$/iu;

/** Ways to say that a subject has a value. The first that fits is taken. */
const FRAMES: { pattern: RegExp; attribute?: string; changes?: boolean }[] = [
  {
    pattern: /^((?:\S+ ){0,3}?)(?:(?:have|has|now|just) )*(?:lives? in|moved to|relocated to) (?=\p{Lu}|\d)/u,
    attribute: 'home',
  },
  { pattern: /^((?:\S+ ){0,3}?)(?:now )?works? (?:at|for) (?=\p{Lu})/u, attribute: 'employer' },
  { pattern: /^(.{1,60}?) (?:now )?(?:ships|is shipped|is delivered) to\b/iu, attribute: 'destination' },
  {
    pattern: /^(.{1,60}?) (?:is now|are now|(?:has |have |was |been )*(?:changed|moved|updated) to)\b/iu,
    changes: true,
  },
  { pattern: /^\S+ (?:have |has )?(?:changed|updated) (.{1,60}?) to\b/iu, changes: true },
  { pattern: /^(.{1,60}?)(?: is | are |: )/iu },
  { pattern: /^(.{0,12}?)(?:现在)?(?:住在|搬到|搬去)/u, attribute: 'home' },
  { pattern: /^(.{1,20}?)(?:改成|改为|换成|变成|更新为)/u, changes: true },
  { pattern: /^(.{1,20}?)(?:是|为|：)/u },
];

/** Who a line of a transcript is by, as in "Ann: hello", and what they said. */
export function splitSpeaker(text: string): { speaker?: string; said: string } {
  const [prefix = '', speaker] = SPEAKER.exec(text) ?? [];
  return speaker && !SINGLE_VALUED.test(speaker) ? { speaker, said: text.slice(prefix.length) } : { said: text };
}

function parseStatement(text: string): { subject: string; corrects: boolean } | undefined {
  if (text.length > MAX_STATEMENT_LENGTH || SEVERAL_SENTENCES_OR_A_QUESTION.test(text)) return undefined;
  for (const { pattern, attribute, changes } of FRAMES) {
    const said = pattern.exec(text)?.[1]?.trim();
    if (said === undefined) continue;
    if (NAMES_NOTHING.test(said)) return undefined;
    const subject = [...termsOf(said.replace(NOT_PART_OF_A_SUBJECT, '')), attribute ?? ''].join(' ').trim();
    const corrects =
      Boolean(attribute ?? changes) || [said, said.replace(WHOSE, '')].some((one) => SINGLE_VALUED.test(one));
    return subject ? { subject, corrects } : undefined;
  }
  return undefined;
}

/** Cautious, because a wrong answer hides something true. What it misses, `replaces` can say. */
export function claimOf(text: string, entity?: string): Claim | undefined {
  const about = entity?.trim().toLowerCase();
  if (entity && !NAMES_A_THING.test(entity.trim()) && SINGLE_VALUED.test(entity.trim().replace(/[_./:-]/g, ' ')))
    return { topic: digest(about), corrects: true };
  const { speaker, said } = splitSpeaker(text.trim().replace(PREAMBLE, ''));
  const statement = parseStatement(said);
  return statement && { topic: digest(about, speaker, statement.subject), corrects: statement.corrects, isFact: true };
}

export interface Standing extends Claim {
  id: string;
  time: number;
}

/** For each memory that stops being current, the one that takes its place. Of two at one time, the later told wins. */
export function supersessions(standing: Standing[], fresh: NewMemory[]): Map<string, string> {
  const claims = [...standing, ...fresh.flatMap(({ id, time, claim }) => (claim ? { id, time, ...claim } : []))];
  const successors = new Map<string, string>();
  for (const onTopic of Map.groupBy(claims, ({ topic }) => topic).values()) {
    const inOrder = onTopic.toSorted((a, b) => a.time - b.time);
    const last = inOrder.findLastIndex(({ corrects }) => corrects);
    for (const { id } of inOrder.slice(0, Math.max(0, last))) successors.set(id, inOrder[last]!.id);
  }
  for (const { id, replaces } of fresh) {
    if (!replaces) continue;
    if (successors.get(id) === replaces) successors.delete(id);
    successors.set(replaces, id);
  }
  return successors;
}
