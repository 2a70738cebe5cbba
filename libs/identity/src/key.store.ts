import { type Database, migration, type Schema } from '@reach/database';
import { EntitySchema } from 'typeorm';
import { InstallationKey, newKeyPem } from './installation-key.ts';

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
  ],
};

/** The key that a cluster's replicas share. The first to start makes it. */
export function keyInDatabase(database: Database): Promise<InstallationKey> {
  return database.entities(async (manager) => {
    await manager.createQueryBuilder().insert().into(Keys).values({ id: 1, pem: newKeyPem() }).orIgnore().execute();
    return new InstallationKey((await manager.findOneByOrFail(Keys, { id: 1 })).pem);
  });
}
