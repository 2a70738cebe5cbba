/** Where embeddings come from. */
export interface EmbeddingSource {
  /** The most texts to give `embed` at once. */
  readonly batchSize: number;
  embed(texts: string[]): Promise<Float32Array[]>;
  close?(): Promise<void>;
}
