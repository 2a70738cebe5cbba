import { z } from 'zod';
import { DAY_MS, MIB, MINUTE_MS } from '../limits.ts';
import { Count, Milliseconds } from './common.ts';

const Days = Count.max(36_500);

export const MemorySettings = z.strictObject({
  record_sessions: z.boolean().default(true).describe('Whether turns and calls in a session are remembered'),
  recent_turns: z.int().min(0).max(20).default(2).describe('Turns that are kept word for word'),
  recent_idle_ms: Milliseconds.default(10 * MINUTE_MS).describe('They are dropped after this long without a turn'),
  session_idle_ms: Count.default(DAY_MS).describe('A session is archived after this long without a turn'),
  archive_days: Days.default(90).describe('How long an archived session can be resumed'),
  context_tokens: Count.min(200).default(1500).describe('What an ask is told, instructions and latest turns aside'),
  recall: Count.max(100).default(5).describe('Memories that a recall gives when it names no limit'),
  max_memories: Count.max(100_000).default(20_000).describe('Per user'),
  max_bytes: Count.min(MIB)
    .max(256 * MIB)
    .default(16 * MIB)
    .describe('Of text, per user'),
  half_life_days: Days.default(30).describe('How fast a memory fades while it is not recalled'),
  retention_days: Days.default(400).describe('A memory that is not recalled for this long is deleted'),
});
export type MemorySettings = z.infer<typeof MemorySettings>;

export const tenantMemory = { memory: MemorySettings.prefault({}) };
