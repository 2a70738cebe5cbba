import { MIB } from '@reach/contracts';
import { Interrupted, type Lifecycle } from '@reach/runtime';
import { log } from '@reach/telemetry';
import type { Admin, Batch, Consumer, EachBatchPayload, Kafka, TopicPartitionOffset } from 'kafkajs';
import type { IncomingRecord, Subscription } from '../broker.ts';
import type { FetchedMessage } from './patches/bounded-batches.ts';
import { finishedAbove } from './finished-above.rules.ts';
import { Lane, type LaneLimits, laneLimits } from './lane.ts';
import { Watermark } from './watermark.ts';

/** Each partition in a commit costs about as much as a record. A later commit only means more copies after a crash. */
const COMMIT_PAUSE_MS = { least: 200, perPartition: 10, most: 3000 };
const RESTART_AFTER_MS = 500;
/** A process that is stopping takes nothing new, so its partitions wait for as long as it stays in the group. */
const LEAVE_WITHIN_MS = 3000;
const EMPTY = Buffer.alloc(0);

interface Position {
  topic: string;
  partition: number;
  watermark: Watermark;
  /** By the word of the partition's last reader. */
  wasFinished: (offset: number) => boolean;
  committed?: { offset: number; metadata?: string };
}

function toRecord({ topic, partition }: Batch, message: FetchedMessage): IncomingRecord {
  const record = 'bytes' in message ? message : undefined;
  return {
    topic,
    partition,
    offset: message.offset,
    receivedAt: record?.appendedAt ?? Date.now(),
    value: record?.value ?? EMPTY,
    size: record?.bytes.length ?? 0,
    unreadable: 'unreadable' in message ? message.unreadable : undefined,
    header: (name) => record?.header(name),
  };
}

/** The broker refuses this user's credentials or rights. A new process may have better ones. */
const REFUSAL = /authentication|authorization/i;

const hasCause = ({ name, type, cause }: Error & { type?: string }, kind: RegExp): boolean =>
  kind.test(`${name} ${type}`) || (cause instanceof Error && hasCause(cause, kind));

/** Takes a batch, enqueues it and returns, so heartbeats never wait for a handler. Commits what is wholly done. */
export class GroupConsumer {
  /** Set when the broker refuses it, or a record could be neither handled nor set aside. */
  dead = false;
  joined = false;
  private readonly consumer: Consumer;
  private readonly lanes = new Map<string, Lane>();
  private readonly limits: LaneLimits;
  private readonly positions = new Map<string, Position>();
  /** The group's commits as they were when it was joined, for the partitions that have not been fetched since. */
  private inherited?: Promise<Map<string, { offset: string; metadata: string | null }>>;
  private brokerTakesMetadata = true;
  private commitTimer?: NodeJS.Timeout;
  private lastMoved = 0;
  private closed = false;
  private closing?: Promise<void>;
  private readonly forgetStop: () => void;

  constructor(
    kafka: Kafka,
    private readonly admin: Admin,
    readonly topics: string[],
    readonly subscription: Subscription,
    private readonly lifecycle: Lifecycle,
  ) {
    this.limits = laneLimits(subscription.concurrency);
    this.consumer = kafka.consumer({
      groupId: subscription.group,
      allowAutoTopicCreation: false,
      sessionTimeout: 10_000,
      // Members hear of a rebalance by heartbeat. A group for replies has only one.
      heartbeatInterval: subscription.newOnly ? 2500 : 900,
      maxWaitTimeInMs: 1000,
      maxBytesPerPartition: subscription.fetchBytes,
      maxBytes: 16 * MIB,
    });
    this.forgetStop = lifecycle.onStop(() => {
      if (!subscription.newOnly) setTimeout(() => void this.close().catch(() => {}), LEAVE_WITHIN_MS).unref();
    });
    const { GROUP_JOIN, CRASH } = this.consumer.events;
    this.consumer.on(GROUP_JOIN, () => {
      // A restart after a crash can outrun the close, and would hold partitions that nobody serves.
      if (this.closed) return void setImmediate(() => void this.consumer.disconnect().catch(() => {}));
      // kafkajs now fetches from the committed offsets, and the ledger absorbs what comes twice.
      this.joined = true;
      this.positions.clear();
      if (!subscription.newOnly) this.inherited = this.readCommits();
      for (const lane of this.lanes.values()) lane.dropWaiting();
    });
    this.consumer.on(CRASH, ({ payload }) => {
      this.joined = false;
      if (payload.restart) return;
      // kafkajs also gives up when it finds no coordinator, as happens while a broker restarts.
      if (hasCause(payload.error, REFUSAL)) this.dead = true;
      else setTimeout(() => void (this.closed || this.run()), RESTART_AFTER_MS).unref();
    });
  }

  onCrash(listener: () => void): void {
    this.consumer.on(this.consumer.events.CRASH, listener);
  }

  /** `from` is where a group that commits nothing begins. */
  async start(from: TopicPartitionOffset[] = []): Promise<void> {
    // `run` resolves even if its first join failed, and `seek` throws until one has succeeded.
    this.consumer.on(this.consumer.events.GROUP_JOIN, () => from.splice(0).forEach((at) => this.consumer.seek(at)));
    await this.consumer.connect();
    await this.consumer.subscribe({ topics: this.topics, fromBeginning: !this.subscription.newOnly });
    await this.run();
  }

  close(): Promise<void> {
    return (this.closing ??= this.leave());
  }

  private async leave(): Promise<void> {
    this.closed = true;
    this.forgetStop();
    if (!this.subscription.newOnly) await this.commit();
    await this.consumer.disconnect();
  }

  private run(): Promise<void> {
    return this.consumer.run({ autoCommit: false, eachBatchAutoResolve: false, eachBatch: (one) => this.enqueue(one) });
  }

  /** Work that is draining may still wait for replies. */
  private get isOver(): boolean {
    return this.closed || (this.lifecycle.stopping && !this.subscription.newOnly);
  }

  private async readCommits() {
    const topics = await this.admin.fetchOffsets({ groupId: this.subscription.group }).catch(() => []);
    return new Map(
      topics.flatMap(({ topic, partitions }) => partitions.map((one) => [`${topic}/${one.partition}`, one])),
    );
  }

  private async enqueue(fetched: EachBatchPayload): Promise<void> {
    const { batch } = fetched;
    const { topic, partition, messages } = batch;
    const { inherited } = this;
    const commits = await inherited;
    // The group was joined again meanwhile, so this batch may lie beyond records that must be fetched again.
    if (inherited !== this.inherited) return;
    fetched.resolveOffset(batch.lastOffset());
    if (this.isOver) return this.setPaused(topic, true);
    const name = `${topic}/${partition}`;
    const first = Number(messages[0]?.offset);
    if (!this.positions.get(name)?.watermark.isAhead(first)) this.positions.delete(name);
    const { watermark, wasFinished } = this.positions.getOrInsertComputed(name, () => {
      const commit = commits?.get(name);
      commits?.delete(name);
      // Reading begins elsewhere if the topic was made again, and the commit is then about other records.
      const metadata = commit && Number(commit.offset) === first ? commit.metadata : null;
      return { topic, partition, watermark: new Watermark(), wasFinished: finishedAbove(first, metadata) };
    });
    const lane = this.lanes.getOrInsertComputed(topic, () => this.openLane(topic));
    for (const message of messages as unknown as FetchedMessage[]) {
      const offset = Number(message.offset);
      watermark.begin(offset);
      const onDone = () => {
        watermark.finish(offset);
        this.commitSoon();
      };
      if (wasFinished(offset)) onDone();
      else lane.push({ record: toRecord(batch, message), onDone });
    }
  }

  private openLane(topic: string): Lane {
    return new Lane(this.limits, {
      allowance: (inHand) => this.subscription.allowance?.(topic, inHand),
      setPaused: (paused) => this.setPaused(topic, paused),
      handle: (record) => {
        if (this.isOver) return Promise.reject(new Interrupted());
        const handling = this.subscription.handle(record);
        this.lifecycle.spawn(
          `a record of ${topic}`,
          handling.catch((error: unknown) => {
            this.dead ||= !(error instanceof Interrupted);
            throw error;
          }),
        );
        return handling;
      },
    });
  }

  private setPaused(topic: string, paused: boolean): void {
    // kafkajs throws while it restarts after a crash, and a restart begins unpaused anyway.
    if (this.joined && !this.closed) this.consumer[paused ? 'pause' : 'resume']([{ topic }]);
  }

  private commitSoon(): void {
    if (this.closed || this.subscription.newOnly || this.commitTimer) return;
    const { least, perPartition, most } = COMMIT_PAUSE_MS;
    const pauseMs = Math.min(Math.max(least, perPartition * this.lastMoved), most);
    this.commitTimer = setTimeout(() => void this.commit(), pauseMs);
  }

  private async commit(): Promise<void> {
    clearTimeout(this.commitTimer);
    const moved = () =>
      [...this.positions.values()].flatMap((position) => {
        const offset = position.watermark.committable;
        const metadata = this.brokerTakesMetadata ? position.watermark.metadata : undefined;
        const isCommitted = offset === position.committed?.offset && metadata === position.committed?.metadata;
        return offset === undefined || isCommitted ? [] : [{ position, offset, metadata }];
      });
    try {
      const moves = moved();
      this.lastMoved = moves.length;
      if (!moves.length) return;
      await this.consumer.commitOffsets(
        moves.map(({ position: { topic, partition }, offset, metadata }) => ({
          topic,
          partition,
          offset: `${offset}`,
          metadata,
        })),
      );
      for (const { position, ...committed } of moves) position.committed = committed;
    } catch (err) {
      if (hasCause(err as Error, /OFFSET_METADATA_TOO_LARGE/)) this.brokerTakesMetadata = false;
      log.debug({ err }, 'offsets were not committed');
    } finally {
      this.commitTimer = undefined;
      if (moved().length) this.commitSoon();
    }
  }
}
