/** One score from a lexical one and a similarity. `lexicalShare` of it comes from the words. */
export const blend = (lexical: number, similarity: number, lexicalShare: number): number =>
  lexicalShare * lexical + (1 - lexicalShare) * Math.min(1, Math.max(0, similarity));

/** The positions of the highest scores above zero, best first. Of equal scores the earlier wins. */
export function best(scores: ArrayLike<number>, limit: number, accepts?: (at: number) => boolean): number[] {
  const top: number[] = [];
  let floor = 0;
  for (let at = 0; at < scores.length; at++) {
    const score = scores[at]!;
    if (!(score > floor) || accepts?.(at) === false) continue;
    top.splice(top.findLastIndex((other) => scores[other]! >= score) + 1, 0, at);
    if (top.length > limit) top.pop();
    if (top.length === limit) floor = scores[top.at(-1)!]!;
  }
  return top;
}
