import {
  didYouMean,
  directoryOf,
  INBOX,
  missingAddress,
  objectionToCaller,
  OUTCOME_EXPRESSIONS,
  OUTCOME_VARIABLES,
  requiredOf,
  type Revision,
} from '@reach/catalog';
import { type ChannelSettings, REQUESTING_USER, type SettingsOf } from '@reach/contracts';
import type { Path, Place } from '../finding.ts';
import { checkOutputs, checkTemplate, failAt } from './channels-outputs.ts';
import { checkExpression, type Subject } from './subject.ts';

interface Names {
  has(name: string): boolean;
  keys(): Iterable<string>;
}

function checkName(kind: string, name: string | undefined, known: Names, place: Place, path: Path): void {
  if (name === undefined || known.has(name)) return;
  failAt(place, path, `there is no ${kind} "${name}"${didYouMean(name, known.keys())}`);
}

function checkToolNames(names: string[] | undefined, { tools }: Revision, place: Place, path: Path): void {
  const known = new Set(names && tools.map(({ name }) => name));
  names?.forEach((name, index) => checkName('tool', name, known, place, [...path, index]));
}

function checkToolChannel(channel: SettingsOf<'tool'>, { revision, settings }: Subject, place: Place, path: Path) {
  const tool = revision.findTool(channel.tool);
  if (!tool)
    return checkName('tool', channel.tool, new Set(revision.tools.map(({ name }) => name)), place, [...path, 'tool']);
  if (tool.isBuiltIn) return failAt(place, [...path, 'tool'], "must be one of the tenant's own tools");
  const objection = settings && objectionToCaller(tool, { tenant: revision.tenant, agent: channel.agent });
  if (objection) failAt(place, [...path, 'agent'], objection.error.message);
  if (tool.risk === 'high')
    place.warn([...path, 'tool'], `${tool.name} is high risk, so each message would await approval`);
  const mapping = directoryOf(revision).outputs.get(channel.output ?? '')?.mapping;
  const given = mapping ? Object.keys(mapping) : ['title', 'body'];
  for (const name of requiredOf(tool.inputSchema).filter((one) => !given.includes(one))) {
    failAt(place, path, `${tool.name} needs "${name}"; give it in the mapping of the channel's output`);
  }
}

function checkChannel(name: string, channel: ChannelSettings, subject: Subject, place: Place): void {
  const path = ['channels', name];
  const { outputs } = directoryOf(subject.revision);
  if (name === INBOX && channel.type !== 'inbox') failAt(place, path, 'this name is kept for the in-app inbox');
  if ('output' in channel) checkName('output', channel.output, outputs, place, [...path, 'output']);
  if (channel.type === 'tool') checkToolChannel(channel, subject, place, path);
  if (channel.type !== 'smtp') return;
  if (!channel.username !== !channel.password) failAt(place, path, 'username and password go together');
  if (outputs.get(channel.output ?? '')?.mapping)
    failAt(place, [...path, 'output'], 'a mail takes a template, not a mapping');
}

function checkContacts({ revision, settings }: Subject, place: Place): void {
  const { people, groups, contacts, channels } = directoryOf(revision);
  for (const [name, contact] of contacts) {
    const path = [people.has(name) ? 'people' : 'groups', name];
    checkName('person or group', contact.escalate_to, contacts, place, [...path, 'escalate_to']);
    contact.channels.forEach((channel, index) => {
      checkName('channel', channel, channels, place, [...path, 'channels', index]);
      const known = channels.get(channel);
      const missing = known && missingAddress(contact, known);
      if (missing) failAt(place, [...path, 'channels', index], `the channel "${channel}" needs ${missing}`);
    });
  }
  const roles = new Set(Object.keys(revision.settings.roles));
  const slackUsers = new Map<string | undefined, string>();
  for (const [name, person] of people) {
    if (settings)
      person.roles.forEach((role, index) => checkName('role', role, roles, place, ['people', name, 'roles', index]));
    const other = person.slack && slackUsers.get(person.slack);
    if (other)
      failAt(place, ['people', name, 'slack'], `"${other}" has this id too, so a button could not tell them apart`);
    slackUsers.set(person.slack, name);
  }
  for (const [name, group] of groups) {
    if (people.has(name)) failAt(place, ['groups', name], 'a person has this name too');
    if (!group.members.length && !group.channels.length) failAt(place, ['groups', name], 'needs members or channels');
    group.members.forEach((one, index) => checkName('person', one, people, place, ['groups', name, 'members', index]));
  }
}

function checkRules(revision: Revision, place: Place): void {
  const { contacts, channels } = directoryOf(revision);
  const { rules, approvals } = revision.definition.channels;
  for (const [name, rule] of Object.entries(rules)) {
    const path = ['rules', name];
    if (!rule.status && !rule.tools && !rule.when && rule.on === 'result') {
      failAt(place, path, 'needs status, tools or when, or it would match every call');
    }
    if (rule.to !== REQUESTING_USER) checkName('person or group', rule.to, contacts, place, [...path, 'to']);
    checkName('channel', rule.channel, channels, place, [...path, 'channel']);
    checkToolNames(rule.tools, revision, place, [...path, 'tools']);
    checkExpression(OUTCOME_EXPRESSIONS, rule.when, place, [...path, 'when'], 'bool');
    for (const field of ['title', 'body'] as const)
      checkTemplate(rule[field], OUTCOME_VARIABLES, place, [...path, field]);
  }
  approvals.forEach(({ to, tools }, index) => {
    checkName('person or group', to, contacts, place, ['approvals', index, 'to']);
    checkToolNames(tools, revision, place, ['approvals', index, 'tools']);
  });
}

export function checkChannels(subject: Subject): void {
  const { revision, channels: place } = subject;
  if (!place) return;
  for (const [name, channel] of directoryOf(revision).channels) checkChannel(name, channel, subject, place);
  checkContacts(subject, place);
  checkRules(revision, place);
  checkOutputs(revision, place);
}
