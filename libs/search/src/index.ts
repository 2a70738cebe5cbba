export * from './embeddings/embedder.ts';
export * from './embeddings/profile.rules.ts';
export * from './embeddings/settings.ts';
export * from './embeddings/vector-cache.ts';
export * from './fusion.rules.ts';
export * from './lexical-index.ts';
export * from './terms.rules.ts';
export * from './vectors.ts';
