import type { CatalogStore } from '@reach/catalog';
import { digest, type TenantDefinition } from '@reach/contracts';
import { hasErrors } from '../finding.ts';
import type { Workspace } from '../load.ts';
import { inTurns } from '../turns.ts';
import { isEmpty, keepingAdditions } from './additions.rules.ts';
import { checkDraft, describeErrors } from './drafts.ts';
import { fingerprintOf, promisesOf, versionKey } from './versions.rules.ts';

/** Where two definitions have a version, the later one's counts. */
export async function fingerprintsIn(...definitions: TenantDefinition[]): Promise<Map<string, string>> {
  const fingerprints = new Map<string, string>();
  for (const definition of definitions)
    for await (const tool of inTurns(promisesOf(definition).values()))
      fingerprints.set(versionKey(tool.manifest), fingerprintOf(tool));
  return fingerprints;
}

/** Returns false if someone else published meanwhile. */
async function publishTenant(store: CatalogStore, tenant: string, given: TenantDefinition, isShared: boolean) {
  const workspace = digest(given);
  // A process that merely starts again must not undo an apply or a rollback.
  if (isShared && (await store.workspaceOf(tenant)) === workspace) return true;
  const newest = await store.entry(tenant);
  const current =
    newest && (isShared || !isEmpty(newest.added)) ? await store.withDefinition(tenant, newest) : undefined;
  const { definition, added } = keepingAdditions(given, current);
  if (current) {
    const versions = isShared
      ? { current: current.definition, published: await store.fingerprints(tenant) }
      : undefined;
    const findings = await checkDraft(tenant, definition, versions);
    if (hasErrors(findings)) {
      const kept = isEmpty(added) ? '' : ', with what was added through the API,';
      throw new Error(`The workspace of ${tenant}${kept} can't be published:\n${describeErrors(findings)}`);
    }
  }
  const fingerprints = isShared ? await fingerprintsIn(definition) : undefined;
  return Boolean(
    await store.commit(tenant, newest, { action: 'workspace', definition, added, workspace, fingerprints }),
  );
}

/**
 * Publishes the folder that a process was started on. In an installation that `isShared` the rules on versions hold;
 * on a developer's own machine the folder alone says which tenants there are.
 */
export async function publishWorkspace(store: CatalogStore, { tenants }: Workspace, isShared: boolean): Promise<void> {
  for (const [tenant, definition] of tenants) while (!(await publishTenant(store, tenant, definition, isShared)));
  if (!isShared) await store.keepOnly([...tenants.keys()]);
}
