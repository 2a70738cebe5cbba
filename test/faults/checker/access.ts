import type { History } from './history.ts';

const withoutStep = (ref = '') => ref.split('/')[0];

export function* denyByDefault({ requests, arrivals }: History) {
  const granted = new Set(requests.filter(({ mustNotRun }) => !mustNotRun).map(({ ref }) => ref));
  for (const { ref, route } of arrivals)
    if (!granted.has(withoutStep(ref))) yield `${ref} reached /${route} without a grant`;
  for (const { ref, mustNotRun, result } of requests)
    if (mustNotRun && result && result.status !== 'rejected') yield `${ref} is ${result.status}, not rejected`;
}

export function* runsAsAsked({ requests, arrivals, arrivalsOf, faults }: History) {
  for (const { ref, kind, call, mustNotRun } of requests) {
    if (mustNotRun || kind === 'notify') continue;
    for (const { route, account, script } of arrivalsOf(ref)) {
      if (route !== call.tool || account !== call.arguments.account || script !== call.arguments.script)
        yield `${ref} reached the backend as another call`;
    }
  }
  const changes = faults.filter(({ kind }) => kind === 'catalog change').length;
  if (changes && !arrivals.some(({ edition }) => edition === changes)) yield 'no call ran under the last catalog';
}

export function* approvalsHold({ requests, decisions, arrivalsOf }: History) {
  const decisionsOf = Map.groupBy(decisions, ({ ref }) => ref);
  for (const { kind, ref, result } of requests) {
    if (kind !== 'guarded' && kind !== 'expiring') continue;
    const given = decisionsOf.get(ref) ?? [];
    const winners = given.filter(({ won }) => won).map(({ verdict }) => verdict);
    const [sent] = arrivalsOf(ref);
    if (winners.length > 1) yield `${ref} was closed more than once: ${winners.join(', ')}`;
    const mayHaveWon = given.filter(
      ({ verdict, won, closedAs }) => verdict === 'approve' && (won || closedAs === 'approved'),
    );
    if (sent && !mayHaveWon.some(({ at }) => at < sent.at)) yield `${ref} ran before anyone approved it`;
    if (sent && winners.includes('deny')) yield `${ref} ran though it was denied`;
    if (['approval_denied', 'cancelled'].includes(result?.error?.type) && winners.includes('approve'))
      yield `${ref} ended in ${result.error.type} though it was approved`;
  }
}

export function* tenantsApart({ requests, events, arrivals }: History) {
  for (const { ref = '', route, tenant, credential } of arrivals) {
    if (!ref.startsWith(`${tenant}:`)) yield `${ref} reached the backend of ${tenant}`;
    else if (route !== 'hook' && credential !== tenant) yield `${ref} was sent with the credential of ${credential}`;
  }
  const known = new Set(requests.flatMap(({ tenant, id }) => [`${tenant}:${id}`, `${tenant}:cancel-${id}`]));
  const tenants = [...new Set(requests.map(({ tenant }) => tenant))];
  for (const { tenant, bytes, data } of events) {
    const name = `${tenant}:${data.request_id}`;
    if (!known.has(name)) yield `${name} is on a result topic, and that tenant never sent it`;
    const other = tenants.find((one) => one !== tenant && (bytes.includes(`${one}:`) || bytes.includes(`"${one}"`)));
    if (other) yield `an event of ${name} holds data of ${other}`;
  }
  for (const { ref, result } of requests)
    if (result?.output?.ref !== undefined && result.output.ref !== ref)
      yield `${ref} got the output of ${result.output.ref}`;
}
