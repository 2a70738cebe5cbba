import type { Bus, KafkaBroker } from '@reach/bus';
import type { Catalog } from '@reach/catalog';
import { ReadUsage, type ServiceName } from '@reach/contracts';
import type { Database } from '@reach/database';
import type { BackendNews } from '@reach/status';
import { type GaugeSources, type Health, metrics, type Reading, Trace } from '@reach/telemetry';
import { type Backlog, pendingApprovals, unresolvedWrites } from './backlogs.store.ts';

export interface Gauged {
  services: ServiceName[];
  bus: Bus;
  broker?: KafkaBroker;
  catalog: Catalog;
  database: Database;
  health: Health;
  news: BackendNews;
}

const backlogReadings = (backlogs: Backlog[], size: Reading[0], age: Reading[0]) =>
  backlogs.flatMap(({ tenant, count, oldestSeconds }): Reading[] => [
    [size, { tenant }, count],
    [age, { tenant }, oldestSeconds],
  ]);

async function quotaReadings(bus: Bus, tenant: string): Promise<Reading[]> {
  const usage = await bus.ask(ReadUsage, { tenant }, Trace.unrecorded());
  return usage.flatMap(({ rule, used, limit }): Reading[] =>
    limit ? [[metrics.quotas, { tenant, rule }, used / limit]] : [],
  );
}

/** What is read at each scrape. State that replicas share is reported by each replica of the service that owns it. */
export function gaugeSources({ services, bus, broker, catalog, database, health, news }: Gauged): GaugeSources {
  const executor: GaugeSources = {
    unresolved: async () =>
      backlogReadings(await unresolvedWrites(database, catalog.tenants), metrics.unresolved, metrics.unresolvedAge),
    backends: () =>
      news
        .outages()
        .map(({ tenant, kind, name }) =>
          kind === 'breaker'
            ? [metrics.breakers, { tenant, breaker: name }, 1]
            : [metrics.backendsDown, { tenant, backend: name }, 1],
        ),
  };
  const permission: GaugeSources = {
    approvals: async () =>
      backlogReadings(await pendingApprovals(database, catalog.tenants), metrics.approvals, metrics.approvalAge),
    quotas: async () => (await Promise.all(catalog.tenants.map((tenant) => quotaReadings(bus, tenant)))).flat(),
  };
  return {
    services: () => services.map((service) => [metrics.services, { service }, 1]),
    checks: async () => [[metrics.checks, {}, (await health.failing('ready')).length]],
    ...(broker && {
      lag: async () => (await broker.ownLags()).map(({ lag, ...labels }) => [metrics.lag, labels, lag]),
    }),
    ...(services.includes('executor') && executor),
    ...(services.includes('permission') && permission),
  };
}
