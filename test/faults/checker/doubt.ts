import type { History } from './history.ts';

/** A crash or a freeze of a process that runs one of these services. Graceful stops don't count. */
const crashOf =
  (services: RegExp) =>
  ({ kind, target }) =>
    ['kill', 'freeze'].includes(kind) && services.test(target);
const lossOf =
  (...servers: string[]) =>
  ({ kind, target }) =>
    servers.includes(target) && kind !== 'flush';

/** Which faults can leave a write in doubt. A notification is itself a write to the delivery service, over Kafka. */
const CAUSES = {
  interrupted: [crashOf(/executor|all/), lossOf('postgres')],
  timeout: [crashOf(/executor|all/), lossOf('backend')],
  unavailable: [crashOf(/executor|all/), lossOf('backend')],
  idempotent: [crashOf(/executor|all/), lossOf('postgres', 'backend')],
  notify: [crashOf(/executor|delivery|all/), lossOf('postgres', 'kafka')],
  repeatedNotification: [crashOf(/delivery|all/), lossOf('postgres', 'backend')],
};
const DOUBTFUL_SCRIPTS = ['error', 'drop', 'stall'];
/** A request that was written just before a fault can arrive just after it. */
const IN_TRANSIT_MS = 1000;

export const struck = (faults, causes, from, to) =>
  faults.some(
    (fault) => fault.from <= to && fault.to >= from - IN_TRANSIT_MS && causes.some((isCause) => isCause(fault)),
  );

/** An `unknown` needs a fault that can cause it, between the write's sending and its result. */
export function* doubtIsConfined({ writes, faults }: History) {
  for (const { ref, status, script, arrivals, request } of writes) {
    if (status !== 'unknown' || request.result.replayed) continue;
    if (arrivals.length && DOUBTFUL_SCRIPTS.includes(script)) continue;
    const { type } = request.result.error ?? {};
    // A write that is sent again has the error of its last attempt, and its doubt may come from one that never arrived.
    const isResent = ['notify', 'idempotent'].includes(request.kind);
    const causes = CAUSES[isResent ? request.kind : type] ?? [];
    const from = isResent ? request.sentAt : (arrivals[0]?.at ?? request.sentAt);
    if (!struck(faults, causes, Math.min(from, request.endedAt), request.endedAt))
      yield `${ref} is unknown (${type}) with no fault to explain it`;
  }
}

export function* notificationsRepeatOnlyAtFaults({ arrivals, faults }: History) {
  const notifications = arrivals.filter(({ route }) => route === 'hook');
  for (const [ref, copies] of Map.groupBy(notifications, (arrival) => arrival.ref)) {
    if (copies.length > 1 && !struck(faults, CAUSES.repeatedNotification, copies[0].at, copies.at(-1).at))
      yield `${ref} was delivered ${copies.length} times with no fault to explain it`;
  }
}
