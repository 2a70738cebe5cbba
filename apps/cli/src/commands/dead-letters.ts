import { loadKafka, type TopicReader } from '@reach/bus';
import { DeadLetter, parseInput, SERVICES, TenantId, Topics } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { z } from 'zod';
import { readKafkaSettings } from '../node/settings.ts';
import { count } from './check.ts';

const Options = z.object({
  tenant: TenantId.optional(),
  internal: z.boolean().optional(),
  since: z.number(),
  reason: DeadLetter.shape.reason.optional(),
  traceId: z.string().optional(),
});
export type DeadLetterOptions = z.input<typeof Options>;

type Letter = DeadLetter & { time: string };

/** `sources` are the only topics that these letters may rightly point to. */
type Use = (letters: Letter[], sources: string[], reader: TopicReader) => Promise<void>;

const LetterEvent = z.object({ time: z.string(), data: DeadLetter });

function letterIn(value: Buffer | null): Letter | undefined {
  try {
    const { time, data } = LetterEvent.parse(JSON.parse(String(value)));
    const { payload: _, ...letter } = data;
    return { time, ...letter };
  } catch {
    // Something else that was written to the topic.
    return undefined;
  }
}

async function withLetters(options: DeadLetterOptions, use: Use): Promise<void> {
  const { tenant, internal, since, reason, traceId } = parseInput(Options, options);
  if (!tenant && !internal) throw new Error('Say whose letters: --tenant, or --internal.');
  const { kafka, prefix } = readKafkaSettings(process.env);
  const topics = new Topics(prefix);
  const broker = new (await loadKafka()).KafkaBroker(kafka, new Lifecycle());
  try {
    await broker.connect();
    const reader = broker.reader(topics.consumerGroup('operator-'));
    const letters: Letter[] = [];
    await reader.since(tenant ? topics.deadLetters(tenant) : topics.quarantine(), Date.now() - since, ({ value }) => {
      const letter = letterIn(value);
      if (letter && (!reason || letter.reason === reason) && (!traceId || letter.trace_id === traceId))
        letters.push(letter);
    });
    letters.sort((a, b) => a.time.localeCompare(b.time));
    await use(letters, tenant ? [topics.requests(tenant)] : SERVICES.map((service) => topics.inbox(service)), reader);
  } finally {
    await broker.close();
  }
}

export const listDeadLetters = (options: DeadLetterOptions): Promise<void> =>
  withLetters(options, async (letters) => letters.forEach((letter) => console.log(JSON.stringify(letter))));

/** A letter holds only the start of its record, and no headers, so the original is fetched from where it lies. */
export const replayDeadLetters = (options: DeadLetterOptions): Promise<void> =>
  withLetters(options, async (letters, sources, reader) => {
    let replayed = 0;
    for (const topic of sources) {
      const places = letters.flatMap(({ record }) => (record?.topic === topic ? [record] : []));
      if (places.length) replayed += await reader.repeat(topic, places);
    }
    console.log(`Replayed ${count(replayed, 'record')} for ${count(letters.length, 'dead letter')}.`);
    if (replayed < letters.length) console.log('The others are copies, name no record, or name one that has expired.');
  });
