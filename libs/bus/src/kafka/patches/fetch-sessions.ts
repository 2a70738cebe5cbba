import { changesBetween, type Remembered, remembering, type TopicFetch } from './fetch-session.rules.ts';
import { prototypeOf } from './kafkajs-modules.ts';

interface Broker {
  lookupRequest: (...protocol: unknown[]) => (fields: object) => unknown;
  fetch: (this: Broker, request: { topics: TopicFetch[] }) => Promise<{ errorCode?: number; sessionId?: number }>;
}

interface Session {
  sessionId: number;
  sessionEpoch: number;
  known: Remembered;
}

const LAST_EPOCH = 2 ** 31 - 1;

/** Epoch zero asks for a new session, and closes the one that is named. */
const afresh = (sessionId = 0): Session => ({ sessionId, sessionEpoch: 0, known: new Map() });

const sessions = new WeakMap<Broker, Session>();
const prototype = prototypeOf<Broker>('broker');
const { fetch } = prototype;

// kafkajs names every partition in every fetch, and gets an answer for each. With many tenants that is most of its work.
// In a fetch session (KIP-227), as the Java client keeps, both sides name only what has changed.
prototype.fetch = async function (request) {
  const { sessionId, sessionEpoch, known } = sessions.get(this) ?? afresh();
  const next = remembering(request.topics);
  const { topics, forgottenTopics } = changesBetween(known, next, request.topics);
  const lookupRequest: Broker['lookupRequest'] =
    (...protocol) =>
    (fields) =>
      this.lookupRequest(...protocol)({ ...fields, sessionId, sessionEpoch, forgottenTopics });

  // After a failure, nobody knows what the broker remembers.
  sessions.set(this, afresh(sessionId));
  const answer = await fetch.call({ __proto__: this, lookupRequest } as unknown as Broker, { ...request, topics });
  if (answer.sessionId && !answer.errorCode && sessionEpoch < LAST_EPOCH)
    sessions.set(this, { sessionId: answer.sessionId, sessionEpoch: sessionEpoch + 1, known: next });
  return answer;
};
