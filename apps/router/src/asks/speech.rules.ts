const anyOf = (phrases: string) =>
  `(?:${phrases
    .trim()
    .split(/\s*,\s*/)
    .join('|')})`;

/** Matches a text that is nothing but these phrases and small talk. "Yes, but make it 500" is no yes. */
function nothingBut(phrases: string, asides = ''): (text: string) => boolean {
  const wanted = new RegExp(anyOf(phrases), 'u');
  const all = new RegExp(
    anyOf(`${phrases}, ${asides}please, thank you, thanks, then, just, 谢谢, 请, 吧, 了, 啊, 的`),
    'gu',
  );
  return (text) => {
    const words = plain(text).replace(/[[\p{P}\s]--[?']]+/gv, ' ');
    return wanted.test(words) && !words.replace(all, '').trim();
  };
}

const plain = (text: string) => text.normalize('NFKC').toLowerCase().replaceAll('’', "'").trim();

export const isYes = nothingBut(
  `yes, yeah, yep, yup, \\by\\b, okay, ok, sure, confirmed, (?:i )?confirm(?: it)?, correct, that's (?:right|correct), go ahead,
   do it, proceed, sounds good, absolutely, 是, 对, 好, 确认, 确定, 可以, 没错, 没问题, 执行, 同意, 行, 嗯`,
);

export const isWithdrawal = nothingBut(
  `never ?mind(?: that)?, forget (?:about )?(?:it|that), cancel(?: that| it| this)?, scratch that, leave it, drop it, stop, abort,
   don't(?: do (?:it|that)| bother)?, do not(?: do (?:it|that))?, (?:i've |i )?changed my mind, 算了, 取消, 不用, 不要, 不必, 别弄, 撤回`,
  'actually, sorry, okay, ok, no, oh, wait, 那, 还是, 不, ',
);

export const isNo = nothingBut(
  'nope, none(?: of (?:them|these|those))?, neither, no, nah, \\bn\\b, 都不是, 不是, 不对, 不行, 否, 不',
);

const test = (pattern: RegExp) => (text: string) => pattern.test(plain(text));

export const isCorrection = test(
  /^(no|nope|sorry|actually|wait|oops|not|wrong)\b|\b(i meant?|instead|make (it|that))\b|^(不对|不是|错了|不,)|我是说|我说的是|应该是|改成/,
);

/** "And A-000018?" */
export const isFollowUp = test(/^(and|what about|how about|also|same for)\b|^那|呢\??$/);

const POLITE = String.raw`^(?:(?:hi|hello|hey|ok|okay|so|and|no|now|actually|please|kindly|just|(?:can|could|would|will) you|i(?:'d| would) like(?: you)? to|i (?:want|need)(?: you)? to|help me)[,!. ]+)*`;

const ACTIONS =
  'add|approve|book|cancel|change|charge|close|create|credit|delete|give(?! me)|issue|make|mark|move|pay|refund|reject|remove|reset|return|send|set|ship|transfer|update(?! me| on)';
const ORDER = new RegExp(
  `${POLITE}(${ACTIONS})\\b(?! (?:status|history))|(?:^|[请把给我])(取消|删除|修改|创建)|(标记|设为|改为|改成)|^(?!.*[查看]).*[给要请][^?吗]{0,30}(?<!的)(退款)(?: ?[0-9.]+ ?[元块]钱?)?[,。!]?$`,
);
/** Word order does not set a Chinese question apart from an order: "为什么不给我退款" ends as "给我退款" does. */
const HAN_QUESTION = /为什么|为何|为啥|怎么|什么时候|何时|多久|是否|有没有/;
const INQUIRY = new RegExp(
  `${POLITE}(?:wh(?:at|ere|en|y|o|ich)|how|is|are|was|were|has|have|had|did|does|do|will(?! you)|any)\\b|` +
    String.raw`[,.:;] (?:what|where|when|how)\b|\b(?:why|show|get|check|look(?:ing)? (?:up|at|into)|lookup|find|track|tell me|explain|status|details|list|to know)\b|` +
    '查|看|吗|呢|哪|什么|多少|状态|原因|进度',
);

/** The user's own reason or note may hold any words, and says nothing of the kind of sentence. */
const withoutReason = (text: string) =>
  plain(text).replace(/(?<=\S) ?(?:\b(?:reason|note):|原因:|备注:|因为(?!什么))[^?]+$/, '');

/** The verb with which the text tells someone to change something, if it does. */
export const actionIn = (text: string): string | undefined =>
  HAN_QUESTION.test(withoutReason(text)) ? undefined : ORDER.exec(withoutReason(text))?.slice(1).find(Boolean);

const BAN = new RegExp(
  `${POLITE}(?:don't|do not|no need to) (${ACTIONS})\\b(?!.*\\b(?:but|instead)\\b)[^,;.?]*\\.?$|` +
    '^[请先]?(?:不要|不用|别)[^,;。忘]{0,30}(退款|取消|删除|修改|创建|标记)[^,;。?]*。?$',
);

/** The verb of a text that is nothing but "don't do that to it". */
export const banIn = (text: string): string | undefined => BAN.exec(plain(text))?.slice(1).find(Boolean);

/** Whether the text wants to know something. "Refund R-1: why is it late?" does, though it opens like an order. */
export function isInquiry(text: string): boolean {
  const words = plain(text);
  if (actionIn(text)) return /\b(why|what|where|when)\b.*\?$/.test(words);
  return INQUIRY.test(words) || HAN_QUESTION.test(words) || words.endsWith('?');
}

/** "Where is it, and refund it" wants two things. */
export const goesOnToOrder = test(
  new RegExp(`\\b(?:and|then|also),? (?:please )?(?:${ACTIONS})\\b(?! (?:status|history))`),
);

/** Whether it points back at what was last spoken of. */
export const refersBack = test(/\b(it|its|that|this|them|they|same)\b|它|这|那|该/);

export const meansAnother = test(/\b(other|another|different)\b|另|别的|其他/);

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth', 'ninth', 'tenth'];
const HAN_DIGITS = '一二三四五六七八九十';
const NTH = `(${ORDINALS.join('|')}|last|\\d{1,2}(?:st|nd|rd|th))`;
const ORDINAL = new RegExp(`\\bthe ${NTH}\\b|^${NTH}( one)?\\W*$|第([${HAN_DIGITS}]|\\d{1,2})|(最后)`);

/** The position that "the second one" means, for `Array.at`. With `numbered`, so does a plain "2". */
export function positionIn(text: string, numbered = false): number | undefined {
  const words = plain(text);
  const word =
    ORDINAL.exec(words)?.slice(1).find(Boolean) ??
    (numbered ? /^(?:option |number |#)?([1-9])[.)。]?$/.exec(words)?.[1] : undefined);
  if (word === undefined) return undefined;
  if (word === 'last' || word === '最后') return -1;
  const position = Math.max(ORDINALS.indexOf(word), HAN_DIGITS.indexOf(word), (Number.parseInt(word, 10) || 0) - 1);
  return position < 0 ? undefined : position;
}
