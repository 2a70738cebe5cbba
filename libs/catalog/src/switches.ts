import { reachError, type ReachError, type Switch } from '@reach/contracts';
import { type Database, migration, type Schema } from '@reach/database';
import { EntitySchema } from 'typeorm';
import { DISABLED_KEY, DISABLED_STAMP, type Stamp } from './stamps.store.ts';
import type { Tool } from './tool.ts';

export interface Disabled extends Switch {
  tenant: string;
  by: string;
  reason: string | null;
  since: Date;
}

const DisabledRows = new EntitySchema<Disabled>({
  name: 'Disabled',
  schema: 'catalog',
  tableName: 'disabled',
  columns: {
    tenant: { type: 'text', primary: true },
    kind: { type: 'text', primary: true },
    name: { type: 'text', primary: true },
    by: { type: 'text' },
    reason: { type: 'text', nullable: true },
    since: { type: 'timestamptz' },
  },
});

export const switchesSchema: Schema = {
  entities: [DisabledRows],
  migrations: [
    migration(
      'Switches',
      1798848000200,
      `CREATE TABLE catalog.disabled (
         tenant text, kind text, name text, by text NOT NULL, reason text, since timestamptz NOT NULL,
         PRIMARY KEY (tenant, kind, name))`,
    ),
  ],
};

const ALL = {
  name: 'all disabled',
  text: `SELECT ${DISABLED_KEY} AS key, ${DISABLED_STAMP} OVER () AS stamp FROM catalog.disabled`,
};

/** The tools, backends and agents that an operator has turned off. They override every revision. */
export class Switches {
  private disabled = new Set<string>();
  stamp: Stamp = null;

  constructor(private readonly database: Database) {}

  objectionTo({ name, manifest, revision: { tenant } }: Tool, agent: string): ReachError | undefined {
    if (!this.disabled.size) return undefined;
    const isOff = (kind: Switch['kind'], what: string) => this.disabled.has(`${tenant}/${kind}/${what}`);
    if (isOff('agent', agent)) return reachError('forbidden', `An operator has disabled the agent "${agent}".`);
    if (isOff('tool', name)) return reachError('unavailable', `An operator has disabled ${name}.`);
    if (isOff('backend', manifest.backend))
      return reachError('unavailable', `An operator has disabled the backend of ${name}.`);
    return undefined;
  }

  list(tenant: string): Promise<Disabled[]> {
    return this.database.entities((manager) =>
      manager.find(DisabledRows, { where: { tenant }, order: { since: 'ASC' } }),
    );
  }

  async disable(row: Disabled): Promise<void> {
    await this.database.entities((manager) => manager.upsert(DisabledRows, row, ['tenant', 'kind', 'name']));
    await this.refresh();
  }

  /** Returns whether it was disabled. */
  async enable(tenant: string, { kind, name }: Switch): Promise<boolean> {
    const { affected } = await this.database.entities((manager) =>
      manager.delete(DisabledRows, { tenant, kind, name }),
    );
    await this.refresh();
    return Boolean(affected);
  }

  async refresh(): Promise<void> {
    const rows = await this.database.query<{ key: string; stamp: Stamp }>(ALL);
    this.disabled = new Set(rows.map(({ key }) => key));
    this.stamp = rows[0]?.stamp ?? null;
  }
}
