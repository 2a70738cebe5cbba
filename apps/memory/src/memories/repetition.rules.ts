/** A memory such as "M" or "yes" is no more than a word that other texts use for other things. */
const TOO_SHORT = /^\P{sc=Han}{0,3}$|^.$/u;
const CLOSING_MARK = /[.!。！]$/u;
const WITHIN_A_WORD = /^[[\p{L}\p{N}]--\p{sc=Han}]{2}$/v;

/** Whether a text holds a memory's words in full, and not as part of longer words. */
export function repeats(text: string, memory: string): boolean {
  const [whole, part] = [text.toLowerCase(), memory.trim().replace(CLOSING_MARK, '').toLowerCase()];
  if (TOO_SHORT.test(part)) return false;
  const splitsAWord = (at: number) => at > 0 && WITHIN_A_WORD.test(whole.slice(at - 1, at + 1));
  for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, at + 1))
    if (!splitsAWord(at) && !splitsAWord(at + part.length)) return true;
  return false;
}
