import { type ServiceName, SERVICES, type Topics } from '@reach/contracts';

type Operation = 'Read' | 'Write' | 'Describe';

/** Kafka lets whoever may read or write something describe it too. */
export interface Acl {
  resource: { type: 'topic' | 'group'; name: string; patternType: 'literal' | 'prefix' };
  operations: Operation[];
}

/** The topics that must exist, and what each Kafka user may do. Nobody may create, change or delete a topic. */
export interface Plan {
  topics: string[];
  users: { name: string; acls: Acl[] }[];
}

const allow =
  (type: Acl['resource']['type'], patternType: Acl['resource']['patternType']) =>
  (name: string, ...operations: Operation[]): Acl => ({ resource: { type, name, patternType }, operations });
const topic = allow('topic', 'literal');
const topicsFrom = allow('topic', 'prefix');
const group = allow('group', 'literal');
const groupsFrom = allow('group', 'prefix');

/** These publish results, audit events or dead letters. The others write no tenant's topic. */
const PUBLISHERS: readonly ServiceName[] = ['router', 'permission', 'executor'];

// By prefix, so that a new tenant changes no service's user.
const everyTenant = ({ prefix }: Topics) => `${prefix}.`;
const everyInternal = ({ prefix }: Topics) => `${prefix}-internal.`;

function processAcls(topics: Topics, services: readonly ServiceName[]): Acl[] {
  const hasRouter = services.includes('router');
  return [
    topicsFrom(everyInternal(topics), 'Write'),
    topic(topics.replies(), 'Read'),
    groupsFrom(topics.consumerGroup('replies-'), 'Read'),
    ...services.flatMap((one) => [topic(topics.inbox(one), 'Read'), group(topics.consumerGroup(one), 'Read')]),
    ...(services.some((one) => PUBLISHERS.includes(one)) ? [topicsFrom(everyTenant(topics), 'Write')] : []),
    ...(hasRouter ? [topicsFrom(everyTenant(topics), 'Read'), group(topics.consumerGroup('requests'), 'Read')] : []),
    // For the backlog of requests in `reach status`.
    ...(services.includes('gateway') && !hasRouter
      ? [topicsFrom(everyTenant(topics), 'Describe'), group(topics.consumerGroup('requests'), 'Describe')]
      : []),
  ];
}

export function installationPlan(topics: Topics): Plan {
  const user = (name: string, acls: Acl[]) => ({ name: `${topics.prefix}-${name}`, acls });
  const everyTopic = (...operations: Operation[]) =>
    [everyInternal(topics), everyTenant(topics)].map((start) => topicsFrom(start, ...operations));
  const lagOfGroups = [...SERVICES, 'requests' as const].map((name) => group(topics.consumerGroup(name), 'Describe'));
  return {
    topics: [...SERVICES.map((service) => topics.inbox(service)), topics.replies(), topics.quarantine()],
    users: [
      ...SERVICES.map((service) => user(service, processAcls(topics, [service]))),
      user('all', processAcls(topics, SERVICES)),
      user('scaler', [...everyTopic('Describe'), ...lagOfGroups]),
      user('operator', [
        ...everyTopic('Read', 'Write'),
        ...lagOfGroups,
        groupsFrom(topics.consumerGroup('operator-'), 'Read'),
      ]),
    ],
  };
}

/** `ownResults` are the agents with `results: own`. Dead letters quote other agents' requests, so they get none. */
export function tenantPlan(topics: Topics, tenant: string, ownResults: string[]): Plan {
  const user = (role: string, ...acls: Acl[]) => {
    const name = `${topics.prefix}.${tenant}.${role}`;
    // No tenant's or agent's name has a dot, so no user's groups lie under another's prefix.
    return { name, acls: [...acls, groupsFrom(`${name}.`, 'Read')] };
  };
  const sends = topic(topics.requests(tenant), 'Write');
  return {
    topics: [...topics.ofTenant(tenant), ...ownResults.map((agent) => topics.results(tenant, agent))],
    users: [
      user('team', sends, topic(topics.results(tenant), 'Read'), topic(topics.deadLetters(tenant), 'Read')),
      user('auditor', topic(topics.audit(tenant), 'Read')),
      ...ownResults.map((agent) => user(`agent.${agent}`, sends, topic(topics.results(tenant, agent), 'Read'))),
    ],
  };
}
