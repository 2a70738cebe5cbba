import { CALL_EXPRESSIONS, didYouMean } from '@reach/catalog';
import { checkExpression, type Subject } from './subject.ts';

export function checkAccess({ revision, tools, settings }: Subject): void {
  const { roles, agents } = revision.settings;
  for (const [name, { scopes }] of Object.entries(roles)) {
    if (!scopes.length) settings?.warn(['roles', name], `role "${name}" has no scopes`);
  }
  for (const [name, agent] of Object.entries(agents)) {
    agent.roles.forEach((role, index) => {
      if (Object.hasOwn(roles, role)) return;
      settings?.error(
        ['agents', name, 'roles', index],
        `no role "${role}" is defined${didYouMean(role, Object.keys(roles))}`,
      );
    });
  }

  const held = new Set(Object.values(roles).flatMap(({ scopes }) => scopes));
  for (const { tool, place } of tools) {
    const { auth_scopes: needed, mask, inject } = tool.manifest;
    const uses = [
      ...needed.map((scope, index) => ({ scope, path: ['auth_scopes', index] })),
      ...Object.entries(mask).map(([pointer, scope]) => ({ scope, path: ['mask', pointer] })),
    ];
    for (const { scope, path } of uses) {
      if (settings && !held.has(scope))
        place.warn(path, `no role holds the scope "${scope}"${didYouMean(scope, held)}`);
    }
    for (const [name, source] of Object.entries(inject))
      checkExpression(CALL_EXPRESSIONS, source, place, ['inject', name]);
  }
}
