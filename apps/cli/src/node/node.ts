import 'reflect-metadata';
import type { DynamicModule, InjectionToken, LoggerService } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Bus, type KafkaBroker, Seal } from '@reach/bus';
import { AddressRule, Catalog, CatalogStore, followCatalog, Secrets, Switches } from '@reach/catalog';
import { type ServiceName, Topics } from '@reach/contracts';
import { Counters, Scratch, Signals } from '@reach/counters';
import { Database } from '@reach/database';
import { MOCK_BACKENDS } from '@reach/executor';
import { ConsoleSessions, createHttpAdapter, ProblemFilter } from '@reach/gateway';
import { CallbackUrls, InstallationKey, Tokens } from '@reach/identity';
import { Models } from '@reach/models';
import { Lifecycle } from '@reach/runtime';
import { Embedder, readEmbeddingSettings } from '@reach/search';
import { Results } from '@reach/service';
import { BackendNews, RequestStates } from '@reach/status';
import { Health, log, type SpanProcessor, startTracing } from '@reach/telemetry';
import { publishWorkspace, type Workspace } from '@reach/workspace';
import type { AddressInfo } from 'node:net';
import { HealthController } from './health.controller.ts';
import { startMetrics } from './metrics.ts';
import { type Host, OwnServers } from './own-servers.ts';
import { MODULES } from './services.ts';

/** All that differs between `reach dev` and `reach serve`. */
export interface Adapters {
  lifecycle: Lifecycle;
  database: Database;
  key: InstallationKey;
  counters: Counters;
  scratch: Scratch;
  signals: Signals;
  broker?: KafkaBroker;
  /** Where Kafka, PostgreSQL and Redis are. No tenant's URL may lead there. */
  hosts?: () => Promise<Host[]>;
  close(): Promise<void>;
}

export interface NodeOptions {
  services: ServiceName[];
  host: string;
  port: number;
  allowedNetworks: string[];
  /** Published before any service starts. */
  workspace?: Workspace;
  /** The installation takes only revisions that were built for it. */
  environment?: string;
  /** The folder that holds a folder of secrets per tenant. */
  secrets?: string;
  prefix?: string;
  publicUrl?: string;
  mock?: boolean;
  spanProcessor?: SpanProcessor;
}

/** One process's share of an installation. */
export interface Node {
  url: string;
  /** A link that signs a developer in to the console, once. */
  consoleLink(tenant: string): Promise<string>;
  /** Serves these tenants, and no others. */
  replaceWorkspace(workspace: Workspace): Promise<void>;
  stop(): Promise<void>;
}

const nestLogger: LoggerService = {
  log: () => {},
  warn: (message: unknown) => log.warn(String(message)),
  error: (message: unknown) => log.debug(String(message)),
};

/** The others needn't follow the key and the revocations. */
const CHECK_TOKENS = new Set<ServiceName>(['gateway', 'router', 'permission']);

class PlatformModule {}

/** The one place where services, bus and database meet. */
export async function startNode(adapters: Adapters, options: NodeOptions): Promise<Node> {
  const { lifecycle, database, key, counters, signals, broker } = adapters;
  const { services, workspace } = options;
  const searches = services.includes('router') || services.includes('memory');
  const embedder = new Embedder(searches ? readEmbeddingSettings(process.env) : undefined);
  const stopTracing = await startTracing(
    services.length === 1 ? `reach-${services[0]}` : 'reach',
    options.spanProcessor,
  );

  const store = new CatalogStore(database, options.environment);
  const publish = (next: Workspace) => publishWorkspace(store, next, broker !== undefined);
  if (workspace) await publish(workspace);
  const catalog = new Catalog(store);
  const switches = new Switches(database);
  await followCatalog(database, lifecycle, catalog, switches);

  const health = new Health();
  health.add('live', 'kafka consumers', () => broker?.alive ?? true);
  health.add('ready', 'kafka', () => broker?.ready ?? true);
  health.add('ready', 'database', async () => (await database.query('SELECT 1')).length > 0);
  health.add('ready', 'not stopping', () => !lifecycle.stopping);

  const bus = new Bus({
    topics: new Topics(options.prefix),
    services,
    seal: new Seal(key.secretFor('seal')),
    lifecycle,
    broker,
  });
  const addresses = new AddressRule(options.allowedNetworks, new Set([options.port]));
  const ownServers = new OwnServers(addresses, signals, adapters.hosts ?? (async () => []));
  await ownServers.refresh();
  const secrets = new Secrets(options.secrets);
  const callbacks = new CallbackUrls(key, options.publicUrl);
  const news = new BackendNews(signals);
  const metrics = await startMetrics(options.host, { services, bus, broker, catalog, database, health, news });
  if (metrics) addresses.ownPorts.add(metrics.address.port);
  const shared = new Map<InjectionToken, unknown>([
    [AddressRule, addresses],
    [BackendNews, news],
    [Bus, bus],
    [CallbackUrls, callbacks],
    [Catalog, catalog],
    [CatalogStore, store],
    [Counters, counters],
    [Database, database],
    [Embedder, embedder],
    [Health, health],
    [InstallationKey, key],
    [Lifecycle, lifecycle],
    [MOCK_BACKENDS, options.mock ?? false],
    [Models, new Models(secrets, addresses)],
    [RequestStates, new RequestStates(database)],
    [Results, new Results(bus, catalog)],
    [Scratch, adapters.scratch],
    [Secrets, secrets],
    [Signals, signals],
    [Switches, switches],
  ]);
  if (services.some((service) => CHECK_TOKENS.has(service)))
    shared.set(Tokens, await Tokens.follow({ key, database, catalog, addresses, lifecycle }));
  const platform: DynamicModule = {
    module: PlatformModule,
    global: true,
    imports: services.map((service) => MODULES[service]),
    controllers: [HealthController],
    providers: [...shared].map(([provide, useValue]) => ({ provide, useValue })),
    exports: [...shared.keys()],
  };

  const http = createHttpAdapter();
  const app = await NestFactory.create<NestFastifyApplication>(platform, http, {
    logger: nestLogger,
    abortOnError: false,
    bodyParser: false,
  });
  app.useGlobalFilters(new ProblemFilter());
  app.connectMicroservice({ strategy: bus.transport });
  bus.transport.bindHandlers(app);
  await app.listen(options.port, options.host);
  const listening = http.getInstance().server.address() as AddressInfo;
  const url = await app.getUrl();
  addresses.ownPorts.add(listening.port);
  if (broker) ownServers.follow(listening, [listening.port, ...(metrics ? [metrics.address.port] : [])], lifecycle);
  if (!broker) callbacks.publicUrl ??= url;
  await app.startAllMicroservices();

  return {
    url,
    consoleLink: async (tenant) => (callbacks.publicUrl ?? url) + (await app.get(ConsoleSessions).linkFor(tenant)),
    async replaceWorkspace(next) {
      await publish(next);
      await catalog.refresh();
    },
    async stop() {
      lifecycle.stop();
      metrics?.close();
      await http.close();
      await embedder.close();
      await lifecycle.drained();
      await broker?.close();
      await app.close();
      await stopTracing();
      await adapters.close();
    },
  };
}
