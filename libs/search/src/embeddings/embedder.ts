import { digest } from '@reach/contracts';
import { Interrupted, Outage } from '@reach/runtime';
import { toUnitLength, type Vector } from '../vectors.ts';
import { EmbeddingEndpoint } from './endpoint.client.ts';
import { LocalModel } from './local-model.client.ts';
import { type ModelProfile, PROBES, profileOf } from './profile.rules.ts';
import type { EmbeddingSettings } from './settings.ts';
import type { EmbeddingSource } from './source.ts';

/** About what a small model reads of English. */
const MAX_CHARACTERS = 2000;

/** The process's one embedding model. A local one loads on first use. */
export class Embedder {
  /** Names all that decides a vector: those stored under another name can't be compared. Absent without a model. */
  readonly model?: string;
  private readonly source?: EmbeddingSource;
  private readonly outage = new Outage('The embedding model');
  private closed = false;
  private probing?: Promise<ModelProfile>;

  constructor(private readonly settings?: EmbeddingSettings) {
    if (!settings) return;
    const { model, url, prefixes, pooling } = settings;
    this.model = `${model}#${digest(url, prefixes, pooling).slice(0, 8)}`;
    this.source = url ? new EmbeddingEndpoint(settings) : new LocalModel(settings);
  }

  /** A `passage` is what gets found, and a `query` looks for it. Throws Unavailable, and logs the outage. */
  async embed(texts: string[], role: 'query' | 'passage'): Promise<Vector[]> {
    const { source, settings } = this;
    if (!source || !settings) throw new Error('No embedding model is set.');
    const inputs = texts.map((text) => settings.prefixes[role] + (text.slice(0, MAX_CHARACTERS).toWellFormed() || ' '));
    const vectors: Vector[] = [];
    try {
      // One batch at a time, so that other callers get their turns in between.
      for (let at = 0; at < inputs.length; at += source.batchSize) {
        if (this.closed) throw new Interrupted();
        vectors.push(...(await source.embed(inputs.slice(at, at + source.batchSize))).map(toUnitLength));
        this.outage.end();
      }
    } catch (error) {
      throw this.closed ? new Interrupted() : this.outage.begin(error);
    }
    return vectors;
  }

  /** Measured once in each process, so it also shows that the model has loaded. */
  profile(): Promise<ModelProfile> {
    return (this.probing ??= this.embed(PROBES, 'query').then(profileOf, (error: unknown) => {
      this.probing = undefined;
      throw error;
    }));
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.source?.close?.();
  }
}
