// In this order, because each loads modules of kafkajs that keep what the one before it has replaced.
import './fast-records.ts';
import './bounded-batches.ts';
import './brokers-only.ts';
import './fetch-sessions.ts';
import './kafkajs-fixes.ts';
import './outdated-batches.ts';
import './assignment-checks.ts';
import './spaced-fetches.ts';
import './topic-index.ts';
