// The patches that the TypeScript client needs too.
import './added-codecs.ts';
import './paused-fetches.ts';
import './request-queue.ts';
