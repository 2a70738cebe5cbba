import { didYouMean } from '@reach/catalog';
import {
  Backends,
  Channels,
  Domains,
  EnvironmentFile,
  Flow,
  Name,
  type TenantDefinition,
  TenantSettings,
  ToolManifest,
} from '@reach/contracts';
import { globSync } from 'node:fs';
import { join, parse } from 'node:path';
import type { z } from 'zod';
import type { Places } from './checks/all.ts';
import { readDocuments } from './documents.ts';
import type { Finding, Place } from './finding.ts';
import { readSources, Source } from './source-file.ts';

const EXTENSIONS = ['.yaml', '.yml', '.json'];

export const dataFilesIn = (folder: string, pattern: string): string[] =>
  globSync(pattern, { cwd: folder })
    .filter((name) => EXTENSIONS.includes(parse(name).ext.toLowerCase()))
    .sort()
    .map((name) => join(folder, name));

/** One tenant's files, read once, from which a definition is built for any environment. */
export class TenantFolder {
  private readonly settings: Source | undefined;
  private readonly backends: Source | undefined;
  private readonly domains: Source | undefined;
  private readonly channels: Source | undefined;
  private readonly tools: { manifest: ToolManifest; place: Place }[];
  private readonly flows: { manifest: Flow; place: Place }[];
  private readonly patches = new Map<string, Source | undefined>();

  constructor(
    private readonly folder: string,
    private readonly findings: Finding[],
  ) {
    this.settings = this.readSettings('tenant', 'required');
    this.backends = this.readSettings('backends', 'required');
    this.domains = this.readSettings('domains', 'optional');
    this.channels = this.readSettings('channels', 'optional');
    this.tools = this.readManifests('tools', ToolManifest);
    this.flows = this.readManifests('flows', Flow);
    for (const file of dataFilesIn(join(folder, 'environments'), '*')) {
      const source = this.readSingle(file);
      const { name } = parse(file);
      const [fault] = Name.safeParse(name).error?.issues ?? [];
      if (fault) source?.error([], `the file's name is the environment's, and ${fault.message}`);
      this.patches.set(name, source?.parse(EnvironmentFile) && source);
    }
  }

  get environments(): string[] {
    return [...this.patches.keys()];
  }

  async build(environment?: string): Promise<{ definition: TenantDefinition; places: Places }> {
    // A misspelt name would otherwise send production's calls to the endpoints for testing.
    if (environment !== undefined && this.patches.size && !this.patches.has(environment)) {
      const message = `there is no ${environment}.yaml here${didYouMean(environment, this.environments)}`;
      this.findings.push({ severity: 'error', file: join(this.folder, 'environments'), line: 1, message });
    }
    const patch = environment === undefined ? undefined : this.patches.get(environment);
    const settle = <T>(base: Source | undefined, key: string, schema: z.ZodType<T>): { value: T; place?: Place } => {
      const place = base?.overlaid(patch?.part(key));
      const value = place?.parse(schema);
      return value ? { value, place } : { value: schema.parse({}) };
    };
    const settings = settle(this.settings, 'tenant', TenantSettings);
    const backends = settle(this.backends, 'backends', Backends);
    const domains = settle(this.domains, 'domains', Domains);
    const channels = settle(this.channels, 'channels', Channels);
    const documents = await readDocuments(this.folder, backends.value, backends.place, this.findings);
    return {
      definition: {
        settings: settings.value,
        backends: backends.value,
        tools: this.tools.map(({ manifest }) => manifest),
        domains: domains.value,
        flows: this.flows.map(({ manifest }) => manifest),
        channels: channels.value,
        ...(documents && { documents }),
      },
      places: {
        settings: settings.place,
        backends: backends.place,
        domains: domains.place,
        channels: channels.place,
        tools: this.tools.map(({ place }) => place),
        flows: this.flows.map(({ place }) => place),
      },
    };
  }

  private readSingle(file: string): Source | undefined {
    const sources = readSources(file, this.findings);
    sources?.[1]?.error([], 'this file takes one YAML document');
    return sources && (sources[0] ?? Source.empty(file, this.findings));
  }

  private readSettings(stem: string, need: 'required' | 'optional'): Source | undefined {
    const usual = join(this.folder, `${stem}.yaml`);
    const [file, twin] = dataFilesIn(this.folder, `${stem}.*`).filter((one) => parse(one).name === stem);
    if (twin) this.findings.push({ severity: 'error', file: twin, line: 1, message: `${file} exists too; keep one` });
    return file || need === 'required' ? this.readSingle(file ?? usual) : Source.empty(usual, this.findings);
  }

  private readManifests<T>(subfolder: string, schema: z.ZodType<T>): { manifest: T; place: Place }[] {
    return dataFilesIn(join(this.folder, subfolder), '**/*')
      .flatMap((file) => {
        const sources = readSources(file, this.findings);
        // As a failed export leaves it. Publishing would remove what it held.
        if (sources?.length === 0) Source.empty(file, this.findings).warn([], 'the file defines nothing');
        return sources ?? [];
      })
      .flatMap(({ items }) => items)
      .flatMap((place) => {
        const manifest = place.parse(schema);
        return manifest ? { manifest, place } : [];
      });
  }
}
