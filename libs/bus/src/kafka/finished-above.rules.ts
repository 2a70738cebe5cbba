// A commit's metadata says which records above its offset are finished, so that the partition's next reader skips them.
// Otherwise one slow record has every rebalance repeat all that came after it, and each service multiplies the copies.
// It is a list of lengths from the offset on: unfinished records, finished ones, unfinished ones, and so on.

/** Below the broker's default `offset.metadata.max.bytes`. What doesn't fit is only handled again. */
const MAX_LENGTH = 3900;
const PREFIX = 'runs:';
const FORM = /^runs:(\d{1,9},\d{1,9},)+$/;

/** `unfinished` is in order, and all other records from its first up to `next` are finished. */
export function describeFinished(unfinished: number[], next: number): string | undefined {
  let text = PREFIX;
  let run: { from: number; to: number } | undefined;
  for (const offset of [...unfinished, next]) {
    if (run && offset > run.to) text += `${run.to - run.from},${offset - run.to},`;
    if (text.length > MAX_LENGTH) break;
    run = { from: run?.to === offset ? run.from : offset, to: offset + 1 };
  }
  return text === PREFIX ? undefined : text;
}

/** Whether the commit at `committed` says that a record is finished. Ask in the order of offsets. */
export function finishedAbove(committed: number, metadata: string | null): (offset: number) => boolean {
  const lengths = metadata && FORM.test(metadata) ? metadata.slice(PREFIX.length, -1).split(',').map(Number) : [];
  let index = -1;
  let end = committed;
  return (offset) => {
    while (offset >= end) end += lengths[++index] ?? Infinity;
    return index % 2 === 1;
  };
}
