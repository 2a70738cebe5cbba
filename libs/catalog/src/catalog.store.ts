import {
  Additions,
  type Catalogued,
  digest,
  type HistoryEntry,
  parseStored,
  stringifyJson,
  TenantDefinition,
} from '@reach/contracts';
import { type Database, textArray } from '@reach/database';
import { HEADS_STAMP, type Stamp } from './stamps.store.ts';

export * from './catalog.schema.ts';

export interface Head {
  tenant: string;
  revision: string;
  /** Of all heads together. */
  stamp: Stamp;
}

export interface Publication extends Pick<Catalogued, 'action' | 'definition' | 'added'> {
  by?: string;
  note?: string;
  /** For a rollback: the entry that it makes current again. */
  restores?: HistoryEntry;
  /** The digest of the folder, if a process publishes its own. */
  workspace?: string;
  /** Of its tools, by name and version. */
  fingerprints?: Map<string, string>;
}

const ENTRY = 'number, revision, action, parent, by, note, time, added';

export const isAsPublished = (newest: HistoryEntry | undefined, revision: string, added: Additions): boolean =>
  newest?.revision === revision && stringifyJson(newest.added) === stringifyJson(added);

export class CatalogStore {
  constructor(
    private readonly database: Database,
    /** The installation's. It takes only revisions that were built for the same. */
    readonly environment?: string,
  ) {}

  /**
   * Stores a revision under the hash of its content and makes it the tenant's current one, provided that `newest` is
   * still the newest entry of the history. What changes nothing adds no entry.
   */
  commit(
    tenant: string,
    newest: HistoryEntry | undefined,
    publication: Publication,
  ): Promise<{ number: number; revision: string } | undefined> {
    const { definition, action, by, note, restores, workspace, fingerprints } = publication;
    const revision = restores?.revision ?? digest(definition);
    const added = stringifyJson(publication.added);
    const isNew = restores !== undefined || !isAsPublished(newest, revision, publication.added);
    const base = newest?.number ?? 0;
    const parent = restores ? restores.parent : newest?.number;
    return this.database.transaction(async (manager) => {
      const query = (text: string, ...values: unknown[]) => manager.query<unknown[]>(text, [tenant, ...values]);
      // The update takes a row lock, so the sweep can't delete a revision that is coming back into use.
      if (isNew)
        await query(
          'INSERT INTO catalog.revisions VALUES ($1, $2, $3) ON CONFLICT (tenant, id) DO UPDATE SET id = $2',
          revision,
          stringifyJson(definition),
        );
      await query('SELECT 1 FROM catalog.heads WHERE tenant = $1 FOR UPDATE');
      if ((await query('SELECT 1 FROM catalog.history WHERE tenant = $1 AND number > $2', base)).length)
        return undefined;
      if (isNew) {
        const entered = await query(
          'INSERT INTO catalog.history VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING 1',
          base + 1,
          revision,
          action,
          parent,
          by,
          note,
          added,
        );
        if (!entered.length) return undefined;
      }
      await query(
        `INSERT INTO catalog.heads VALUES ($1, $2, $3)
         ON CONFLICT (tenant) DO UPDATE SET revision = $2, workspace = coalesce($3, heads.workspace)`,
        revision,
        workspace,
      );
      if (fingerprints)
        await query(
          `INSERT INTO catalog.versions SELECT $1, *, $2 FROM unnest($3::text[], $4::text[])
           ON CONFLICT (tenant, tool_version) DO UPDATE SET fingerprint = excluded.fingerprint, revision = $2`,
          revision,
          textArray([...fingerprints.keys()]),
          textArray([...fingerprints.values()]),
        );
      return { number: isNew ? base + 1 : base, revision };
    });
  }

  /** Stores a revision that no history names, for an executor to try. The next sweep removes it. */
  async keepDraft(tenant: string, definition: TenantDefinition): Promise<string> {
    const id = digest(definition);
    const sql = 'INSERT INTO catalog.revisions VALUES ($1, $2, $3) ON CONFLICT DO NOTHING';
    await this.database.query(sql, [tenant, id, stringifyJson(definition)]);
    return id;
  }

  /** Stops serving the tenants that came from a folder, except these. Their revisions and records stay. */
  async keepOnly(tenants: string[]): Promise<void> {
    await this.database.query('DELETE FROM catalog.heads WHERE tenant <> ALL ($1) AND workspace IS NOT NULL', [
      tenants,
    ]);
  }

  heads(): Promise<Head[]> {
    return this.database.query({
      name: 'catalog heads',
      text: `SELECT tenant, revision, ${HEADS_STAMP} OVER () AS stamp FROM catalog.heads ORDER BY tenant`,
    });
  }

  async workspaceOf(tenant: string): Promise<string | undefined> {
    const sql = 'SELECT workspace FROM catalog.heads WHERE tenant = $1';
    return (await this.database.query<{ workspace: string | null }>(sql, [tenant]))[0]?.workspace ?? undefined;
  }

  /** Newest first. */
  async history(tenant: string, limit: number, upTo = 2 ** 31 - 1): Promise<HistoryEntry[]> {
    const rows = await this.database.query<Omit<HistoryEntry, 'added'> & { added: string }>(
      `SELECT ${ENTRY} FROM catalog.history WHERE tenant = $1 AND number <= $2 ORDER BY number DESC LIMIT $3`,
      [tenant, upTo, limit],
    );
    return rows.map((row) => ({ ...row, added: Additions.parse(parseStored(row.added)) }));
  }

  /** The newest, unless a number is given. */
  async entry(tenant: string, number?: number): Promise<HistoryEntry | undefined> {
    const [entry] = await this.history(tenant, 1, number);
    return number === undefined || entry?.number === number ? entry : undefined;
  }

  async withDefinition(tenant: string, entry: HistoryEntry): Promise<Catalogued> {
    return { ...entry, definition: await this.load(tenant, entry.revision) };
  }

  /** Of every version of a tool that a kept revision has. */
  async fingerprints(tenant: string): Promise<Map<string, string>> {
    const rows = await this.database.query<{ tool_version: string; fingerprint: string }>(
      'SELECT tool_version, fingerprint FROM catalog.versions WHERE tenant = $1',
      [tenant],
    );
    return new Map(rows.map((row) => [row.tool_version, row.fingerprint]));
  }

  async load(tenant: string, id: string): Promise<TenantDefinition> {
    const sql = 'SELECT definition FROM catalog.revisions WHERE tenant = $1 AND id = $2';
    const [row] = await this.database.query<{ definition: string }>(sql, [tenant, id]);
    if (!row) throw new Error(`The revision ${id} of ${tenant} is no longer kept`);
    // Parsed again, so that a revision from an earlier release gains the defaults of newer fields.
    return TenantDefinition.parse(parseStored(row.definition));
  }
}
