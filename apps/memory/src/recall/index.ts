import type { Feature } from '@reach/service';
import { Embeddings } from './embeddings.ts';
import { Indexes } from './indexes.ts';
import { RecallHandler } from './recall.handler.ts';
import { Recaller } from './recaller.ts';

export const recall: Feature = { controllers: [RecallHandler], providers: [Embeddings, Indexes, Recaller] };
