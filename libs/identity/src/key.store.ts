import { type Database, migration, type Schema } from '@reach/database';
import { EntitySchema } from 'typeorm';
import { InstallationKey, newKeyPem } from './installation-key.ts';
import { revocationsMigration } from './revocation.store.ts';

const Keys = new EntitySchema<{ id: number; pem: string }>({
  name: 'InstallationKey',
  schema: 'identity',
  tableName: 'keys',
  columns: { id: { type: 'int', primary: true }, pem: { type: 'text' } },
});

export const identitySchema: Schema = {
  entities: [Keys],
  migrations: [
    migration(
      'Identity',
      1798848000000,
      'CREATE SCHEMA identity; CREATE TABLE identity.keys (id int PRIMARY KEY, pem text NOT NULL)',
    ),
    revocationsMigration,
  ],
};

// Prepared, because it is read every second.
const READ = { name: 'installation key', text: 'SELECT pem FROM identity.keys WHERE id = 1' };

/** The key that a cluster's replicas share. The first to start makes it. */
export async function keyInDatabase(database: Database): Promise<InstallationKey> {
  await database.entities((manager) =>
    manager.createQueryBuilder().insert().into(Keys).values({ id: 1, pem: newKeyPem() }).orIgnore().execute(),
  );
  return InstallationKey.from({
    async read() {
      const [row] = await database.query<{ pem: string }>(READ);
      if (!row) throw new Error("The installation's key is gone from the database.");
      return row.pem;
    },
    async write(pem) {
      await database.entities((manager) => manager.update(Keys, { id: 1 }, { pem }));
    },
  });
}
