import type { History } from './history.ts';

const differ = (events) => events.some(({ bytes }) => bytes !== events[0].bytes);

export function* oneOutcome({ requests }: History) {
  for (const { tenant, id, results, resolutions, answers = [] } of requests) {
    const name = `${tenant}:${id}`;
    if (!results.length) yield `${name} has no result`;
    else if (differ(results)) yield `${name} has results that differ`;
    else if (answers.some((body) => !results[0].bytes.endsWith(`"data":${body}}`)))
      yield `${name} was answered otherwise over HTTP than on its topic`;
    if (differ(resolutions)) yield `${name} has resolutions that differ`;
  }
}

export function* failuresExplain({ requests }: History) {
  for (const { ref, result } of requests) {
    if (!result || result.status === 'succeeded') continue;
    const { type, retryable, dimension } = result.error ?? {};
    if (!type || !dimension || typeof retryable !== 'boolean') yield `${ref} is ${result.status} and does not say why`;
    else if (result.status === 'unknown' && retryable) yield `${ref} is unknown and invites a retry`;
  }
}

const LEAST_SUCCESS = { overall: 0.8, each: 0.5 };

/** Of the requests that nothing but a fault stood in the way of, most succeed, in each tenant and of each kind. */
export function* progress({ requests, decisions }: History) {
  const opposed = new Set(decisions.filter(({ verdict }) => verdict !== 'approve').map(({ ref }) => ref));
  const sound = requests.filter(
    ({ mustNotRun, script, kind, ref }) => !mustNotRun && !script && kind !== 'expiring' && !opposed.has(ref),
  );
  const groups = [
    ['all', sound, LEAST_SUCCESS.overall],
    ...['tenant', 'kind'].flatMap((field) =>
      [...Map.groupBy(sound, (request) => request[field])].map((group) => [...group, LEAST_SUCCESS.each]),
    ),
  ];
  for (const [name, group, least] of groups) {
    const succeeded = group.filter(({ result }) => result?.status === 'succeeded').length;
    if (!succeeded || succeeded < least * group.length) yield `${name}: ${succeeded} of ${group.length} succeeded`;
  }
}
