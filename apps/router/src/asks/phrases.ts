export type Language = 'en' | 'zh';

const numbered = (options: string[]) => options.map((option, index) => `\n${index + 1}. ${option}`).join('');

const en = {
  noTool: 'I found no tool for that. Could you say it another way?',
  nothingPending: 'Nothing is waiting for an answer. What would you like to do?',
  whichTool: (options: string[]) =>
    `${options.length > 1 ? 'Which do you mean?' : 'Do you mean this?'}${numbered(options)}`,
  whichValue: (name: string, options: string[]) => `Which ${name} do you mean?${numbered(options)}`,
  whatValue: (name: string, hint: string) => `What is the ${name}?${hint && ` (${hint})`}`,
  confirm: (calls: string[]) => `Shall I run ${calls.join(', and ')}? Answer yes or no, or correct it.`,
  restate: (what: string) =>
    `This conversation had lapsed with something pending: "${what}". Please restate what you would like to do.`,
  cancelled: 'All right, I have dropped that.',
  nothingToCancel: 'All right. Nothing was waiting.',
  tooLate: 'That has already been sent, so it could not be withdrawn.',
  leftAlone: 'All right. I have changed nothing.',
  noted: 'Noted.',
  done: 'Done.',
  nothingFound: 'Nothing was found.',
  more: (count: number) => `… and ${count} more`,
  tooLong: 'The answer is too long to show here.',
  failed: (message: string) => `That did not work. ${message}`,
  unknown: (tool: string) =>
    `I can't tell whether ${tool} took effect. Please don't ask for it again until that is known.`,
  handOver: 'I could not settle this, so a person needs to take over.',
};

const zh: typeof en = {
  noTool: '没有找到合适的工具。可以换个说法吗？',
  nothingPending: '目前没有等待答复的事项。请问您想做什么？',
  whichTool: (options) => `${options.length > 1 ? '您指的是哪一项？' : '您指的是这一项吗？'}${numbered(options)}`,
  whichValue: (name, options) => `您指的是哪个 ${name}？${numbered(options)}`,
  whatValue: (name, hint) => `请提供 ${name}${hint && `（${hint}）`}。`,
  confirm: (calls) => `确认执行 ${calls.join('，以及 ')} 吗？请回答“是”或“否”，也可以直接更正。`,
  restate: (what) => `这次会话已过期，当时还有未完成的事项：“${what}”。请重新说明您想做什么。`,
  cancelled: '好的，已取消。',
  nothingToCancel: '好的，目前没有待处理的事项。',
  tooLate: '该请求已经发出，无法撤回。',
  leftAlone: '好的，未做任何更改。',
  noted: '好的，已记下。',
  done: '已完成。',
  nothingFound: '没有找到结果。',
  more: (count) => `……还有 ${count} 项`,
  tooLong: '结果太长，无法在此显示。',
  failed: (message) => `未能完成。${message}`,
  unknown: (tool) => `无法确定 ${tool} 是否已生效。查明之前请不要重复提交。`,
  handOver: '这件事我无法处理，需要转交人工。',
};

/** What an ask says by itself. */
export const PHRASES = { en, zh };

/** An answer that is only an id or a number stays in the language of the conversation. */
export function languageOf(text: string, earlier: Language = 'en'): Language {
  if (/\p{sc=Han}/u.test(text)) return 'zh';
  return /[a-z]{2,} [a-z]{2,}/i.test(text) ? 'en' : earlier;
}
