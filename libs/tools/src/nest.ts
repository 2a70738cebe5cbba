import { type DynamicModule, type FactoryProvider, type ModuleMetadata, SetMetadata } from '@nestjs/common';
import { DiscoveryModule, DiscoveryService, MetadataScanner } from '@nestjs/core';
import type { ToolDefinition, ToolOptions } from './define-tool.ts';
import { type ServeOptions, serveTools, type ToolServer } from './serve.ts';

const TOOL = Symbol('tool');
const OPTIONS = Symbol('options');

/** Makes a provider's method a tool. It is called with the arguments and a ToolContext. */
export const Tool = (options: ToolOptions): MethodDecorator => SetMetadata(TOOL, options);

/** Serves the application's tools, on a port of their own, for as long as it runs. */
export class ToolsHost {
  private server?: ToolServer;

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly options: ServeOptions,
  ) {}

  get url(): string | undefined {
    return this.server?.url;
  }

  async onApplicationBootstrap(): Promise<void> {
    const scanner = new MetadataScanner();
    const wrappers = [...this.discovery.getProviders(), ...this.discovery.getControllers()].filter(
      ({ isAlias }) => !isAlias,
    );
    const tools = wrappers.flatMap((wrapper) => {
      const instance = wrapper.instance as Record<string, ToolDefinition['run']> | undefined;
      if (!instance || typeof instance !== 'object') return [];
      return scanner.getAllMethodNames(Object.getPrototypeOf(instance) as object).flatMap((name) => {
        const method = instance[name];
        const options = typeof method === 'function' && (Reflect.getMetadata(TOOL, method) as ToolOptions | undefined);
        if (!options) return [];
        if (!wrapper.isDependencyTreeStatic() || wrapper.isTransient)
          throw new Error(`${options.name} must be a method of a singleton.`);
        return { ...options, run: method.bind(instance) };
      });
    });
    this.server = await serveTools(tools, this.options);
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.server?.close();
  }
}

export class ToolsModule {
  static forRoot(options: ServeOptions): DynamicModule {
    return ToolsModule.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({
    imports = [],
    ...factory
  }: Pick<ModuleMetadata, 'imports'> & Pick<FactoryProvider<ServeOptions>, 'useFactory' | 'inject'>): DynamicModule {
    const useFactory = (discovery: DiscoveryService, options: ServeOptions) => new ToolsHost(discovery, options);
    return {
      module: ToolsModule,
      imports: [DiscoveryModule, ...imports],
      providers: [
        { provide: OPTIONS, ...factory },
        { provide: ToolsHost, inject: [DiscoveryService, OPTIONS], useFactory },
      ],
      exports: [ToolsHost],
    };
  }
}
