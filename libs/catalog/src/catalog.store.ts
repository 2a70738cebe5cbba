import { digest, parseStored, stringifyJson, TenantDefinition } from '@reach/contracts';
import { type Database, migration, type Schema } from '@reach/database';
import { EntitySchema } from 'typeorm';

interface RevisionRow {
  tenant: string;
  id: string;
  definition: string;
}

export interface Head {
  tenant: string;
  revision: string;
}

const Revisions = new EntitySchema<RevisionRow>({
  name: 'CatalogRevision',
  schema: 'catalog',
  tableName: 'revisions',
  columns: {
    tenant: { type: 'text', primary: true },
    id: { type: 'text', primary: true },
    definition: { type: 'text' },
  },
});

const Heads = new EntitySchema<Head>({
  name: 'CatalogHead',
  schema: 'catalog',
  tableName: 'heads',
  columns: { tenant: { type: 'text', primary: true }, revision: { type: 'text' } },
});

export const catalogSchema: Schema = {
  entities: [Revisions, Heads],
  migrations: [
    migration(
      'Catalog',
      1798848000100,
      `CREATE SCHEMA catalog;
       CREATE TABLE catalog.revisions (
         tenant text, id text, definition text NOT NULL, created_at timestamptz NOT NULL DEFAULT now(),
         PRIMARY KEY (tenant, id));
       CREATE TABLE catalog.heads (
         tenant text PRIMARY KEY, revision text NOT NULL, FOREIGN KEY (tenant, revision) REFERENCES catalog.revisions)`,
    ),
  ],
};

export class CatalogStore {
  constructor(private readonly database: Database) {}

  /** Stores a revision under the hash of its content, and makes it the tenant's current one. */
  async publish(tenant: string, definition: TenantDefinition): Promise<string> {
    const id = digest(definition);
    await this.database.transaction(async (manager) => {
      const row = { tenant, id, definition: stringifyJson(definition) };
      await manager.createQueryBuilder().insert().into(Revisions).values(row).orIgnore().execute();
      await manager.upsert(Heads, { tenant, revision: id }, ['tenant']);
    });
    return id;
  }

  /** Stops serving every tenant but these. Their revisions and records stay. */
  async keepOnly(tenants: string[]): Promise<void> {
    await this.database.query('DELETE FROM catalog.heads WHERE tenant <> ALL ($1)', [tenants]);
  }

  heads(): Promise<Head[]> {
    return this.database.query({
      name: 'catalog heads',
      text: 'SELECT tenant, revision FROM catalog.heads ORDER BY tenant',
    });
  }

  async load(tenant: string, id: string): Promise<TenantDefinition> {
    const row = await this.database.entities((manager) => manager.findOneByOrFail(Revisions, { tenant, id }));
    // Parsed again, so that a revision from an earlier release gains the defaults of newer fields.
    return TenantDefinition.parse(parseStored(row.definition));
  }
}
