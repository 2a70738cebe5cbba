import {
  CALL_EXPRESSIONS,
  didYouMean,
  isSensitive,
  policyDomainOf,
  propertiesOf,
  Template,
  type Tool,
} from '@reach/catalog';
import { KeysUrl, pointerSegments } from '@reach/contracts';
import type { Path, Place } from '../finding.ts';
import { checkRuleOnCall } from './conditions.ts';
import { checkReadTool } from './execution.ts';
import { checkArgumentsExist, checkExpression, type Subject } from './subject.ts';

function checkAgents({ revision }: Subject, place: Place): void {
  const { roles, agents } = revision.settings;
  const domains = new Set(revision.tools.filter(({ isBuiltIn }) => !isBuiltIn).map(policyDomainOf));
  for (const [name, { scopes }] of Object.entries(roles)) {
    if (!scopes.length) place.warn(['roles', name], `role "${name}" has no scopes`);
  }
  for (const [name, agent] of Object.entries(agents)) {
    checkRoles(agent.roles, roles, place, ['agents', name, 'roles']);
    agent.domains?.forEach((domain, index) => {
      if (!domains.has(domain))
        place.warn(
          ['agents', name, 'domains', index],
          `no tool is in the domain "${domain}"${didYouMean(domain, domains)}`,
        );
    });
  }
}

function checkRoles(named: string[], roles: object, place: Place, path: Path): void {
  named.forEach((role, index) => {
    if (!Object.hasOwn(roles, role))
      place.error([...path, index], `no role "${role}" is defined${didYouMean(role, Object.keys(roles))}`);
  });
}

function checkIssuers({ revision: { settings, agents } }: Subject, place: Place): void {
  settings.issuers.forEach(({ issuer, audience, jwks, jwks_url: url, agent, roles = {} }, index) => {
    const fail = (field: string, message: string) => place.error(['issuers', index, field], message);
    if (settings.issuers.findIndex((other) => other.issuer === issuer && other.audience === audience) < index)
      fail('issuer', 'this issuer is already listed with this audience');
    if (jwks && url) fail('jwks', 'give jwks or jwks_url, not both');
    if (!jwks && !url && !KeysUrl.safeParse(issuer).success)
      fail('issuer', 'an issuer that is no https URL needs jwks or jwks_url');
    if (jwks?.keys.some((key) => 'd' in key || 'k' in key)) fail('jwks', 'jwks must hold only public keys');
    if (agent !== undefined && !agents.has(agent))
      fail('agent', `no agent "${agent}" is defined${didYouMean(agent, agents.keys())}`);
    for (const [group, named] of Object.entries(roles))
      checkRoles(named, settings.roles, place, ['issuers', index, 'roles', group]);
  });
}

function scopesUsedBy({ manifest }: Tool): [scope: string | undefined, path: Path][] {
  const keyed = (field: 'mask' | 'argument_scopes') =>
    Object.entries(manifest[field] ?? {}).map(([key, scope]): [string, Path] => [scope, [field, key]]);
  return [
    ...manifest.auth_scopes.map((scope, index): [string, Path] => [scope, ['auth_scopes', index]]),
    ...keyed('mask'),
    ...keyed('argument_scopes'),
    [manifest.approval?.scope, ['approval', 'scope']],
    [manifest.owner?.unless_scope, ['owner', 'unless_scope']],
  ];
}

function checkApproval(tool: Tool, place: Place): void {
  const { approval, batch } = tool.manifest;
  if (!approval) return;
  checkRuleOnCall(tool, approval.when, place, ['approval', 'when'], 'condition');
  const alwaysWaits = tool.risk === 'high' || (tool.isWrite && batch);
  if (approval.when && alwaysWaits)
    place.warn(['approval', 'when'], 'every call of a high-risk or batch tool waits, whatever approval.when says');
  if (!approval.when && !alwaysWaits)
    place.warn(['approval'], 'this only sets the terms; to make calls wait, add approval.when or risk_level: high');
}

function checkSpends(tool: Tool, place: Place, { revision, settings }: Subject): void {
  const budgets = Object.keys(revision.settings.budgets);
  for (const [name, source] of Object.entries(tool.manifest.spends ?? {})) {
    if (!tool.isWrite) place.error(['spends', name], 'only a write can spend from a budget');
    if (settings && !budgets.includes(name))
      place.error(['spends', name], `tenant.yaml has no budget "${name}"${didYouMean(name, budgets)}`);
    checkRuleOnCall(tool, source, place, ['spends', name], 'amount');
  }
}

function checkArguments(tool: Tool, place: Place): void {
  const { argument_scopes: scoped = {}, sensitive = [], resource = '', inject, input_schema: schema } = tool.manifest;
  // A misspelt name would protect nothing.
  if (Object.keys(propertiesOf(schema)).length) {
    checkArgumentsExist(tool, Object.keys(scoped), place, ['argument_scopes'], true);
    const named = sensitive.flatMap((pointer) => pointerSegments(pointer)[0] ?? []).filter((name) => name !== '*');
    checkArgumentsExist(tool, named, place, ['sensitive'], true);
  }
  for (const name of new Template(resource).names.filter((one) => isSensitive(tool, one)))
    place.warn(['resource'], `"${name}" is sensitive, but the audit shows it as part of the resource`);
  for (const [name, source] of Object.entries(inject))
    checkExpression(CALL_EXPRESSIONS, source, place, ['inject', name]);
}

function checkConditions(tool: Tool, place: Place): void {
  const { conditions = [], owner } = tool.manifest;
  conditions.forEach((condition, index) => {
    const source = typeof condition === 'string' ? condition : condition.require;
    checkRuleOnCall(tool, source, place, ['conditions', index], 'condition');
  });
  if (!owner) return;
  checkReadTool(tool, owner, place, ['owner']);
  checkRuleOnCall(tool, owner.require, place, ['owner', 'require'], 'condition', { body: 'dyn' });
  for (const [name, source] of Object.entries(owner.arguments))
    checkRuleOnCall(tool, source, place, ['owner', 'arguments', name]);
}

export function checkAccess(subject: Subject): void {
  const { revision, tools, settings } = subject;
  if (settings) {
    checkAgents(subject, settings);
    checkIssuers(subject, settings);
  }
  const held = new Set(Object.values(revision.settings.roles).flatMap(({ scopes }) => scopes));
  for (const { tool, place } of tools) {
    for (const [scope, path] of scopesUsedBy(tool)) {
      if (settings && scope !== undefined && !held.has(scope))
        place.warn(path, `no role holds the scope "${scope}"${didYouMean(scope, held)}`);
    }
    checkArguments(tool, place);
    checkConditions(tool, place);
    checkApproval(tool, place);
    checkSpends(tool, place, subject);
  }
}
