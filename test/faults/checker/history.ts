// The checker is a pure function of a run's record. It imports nothing of the product or of the harness.

/** All that a run wrote down. Times are milliseconds on one machine's clock. */
export interface RunRecord {
  /** What callers handed in. `ref` is the mark by which the backend knows it; `answers` are HTTP 200 bodies. */
  requests: { tenant; id; agent; kind; ref; script?; call; sentAt; answers? }[];
  /** Each record of each tenant's result topic. */
  events: { tenant; at; bytes }[];
  /** What reached the backend or the webhook, when it was done with it, and whether it acted. */
  arrivals: { route; tenant; credential?; edition?; ref; account?; key?; script?; acted; at; endedAt }[];
  /** Each verdict that was sent on an approval. `won` if it was answered 200; a 409 says how it was closed, perhaps by a copy of this verdict. */
  decisions: { ref; verdict; at; won; closedAs? }[];
  faults: { kind; target; from; to }[];
  /** Processes that exited, hung or logged an error by themselves. */
  incidents: string[];
}

const READS = ['read'];
const MUST_NOT_RUN = ['forbidden', 'foreign'];
const FLOW_WRITES = ['first', 'second'];

/** A request's claim about one write: its status, or `rejected` for a step that its flow never began. */
function writesOf(request) {
  const { kind, ref, result } = request;
  if (!result || READS.includes(kind) || MUST_NOT_RUN.includes(kind)) return [];
  if (kind !== 'flow') return [{ request, ref, status: result.status, script: request.script }];
  return FLOW_WRITES.map((name) => ({
    request,
    ref: `${ref}/${name}`,
    status: result.steps?.find((step) => step.name === name)?.status ?? 'rejected',
    script: name === 'second' ? request.script : undefined,
  }));
}

/** The record, joined: each request with its events, and each write with what the backend saw of it. */
export function historyOf(record: RunRecord) {
  const events = record.events.map((event) => {
    const { type, data } = JSON.parse(event.bytes);
    return { ...event, type, data };
  });
  const eventsOf = Map.groupBy(events, ({ tenant, data }) => `${tenant}:${data.request_id}`);
  const arrivals = record.arrivals.toSorted((a, b) => a.at - b.at);
  const arrivalsByRef = Map.groupBy(arrivals, ({ ref }) => ref);
  const arrivalsOf = (ref) => arrivalsByRef.get(ref) ?? [];

  const requests = record.requests.map((request) => {
    const own = eventsOf.get(`${request.tenant}:${request.id}`) ?? [];
    const [results, resolutions] = ['reach.result', 'reach.resolution'].map((wanted) =>
      own.filter(({ type }) => type === wanted),
    );
    const endedAt = Math.min(...results.map(({ at }) => at));
    return {
      ...request,
      results,
      resolutions,
      result: results[0]?.data,
      endedAt,
      mustNotRun: MUST_NOT_RUN.includes(request.kind),
    };
  });
  const writes = requests.flatMap(writesOf).map((write) => ({ ...write, arrivals: arrivalsOf(write.ref) }));
  return { ...record, arrivals, events, requests, writes, arrivalsOf };
}

export type History = ReturnType<typeof historyOf>;
