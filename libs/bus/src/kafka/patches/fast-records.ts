import { replaceProtocolModule } from './kafkajs-modules.ts';
import { encodeProduce, type PlainProduce } from './produce.rules.ts';

interface Encoder {
  buf: Buffer;
  offset: number;
}

const FIRST_BYTES = 64;
const NO_PRODUCER_ID = -1;

// kafkajs allocates and zeroes a kilobyte for each part of a request, however small. These come from Node's pool.
const PooledEncoder = replaceProtocolModule<new (size?: number) => Encoder>(
  'encoder',
  (Original) =>
    class extends Original {
      constructor() {
        super(0);
        this.buf = Buffer.allocUnsafe(FIRST_BYTES);
      }

      ensureAvailable(length: number): void {
        if (this.offset + length <= this.buf.length) return;
        const larger = Buffer.allocUnsafe(2 * this.offset + length + FIRST_BYTES);
        this.buf.copy(larger, 0, 0, this.offset);
        this.buf = larger;
      }
    },
);

interface Produce extends PlainProduce {
  compression?: number;
  producerId?: number | string;
}

const isPlain = ({ compression, producerId, topicData }: Produce): boolean =>
  !compression &&
  producerId === NO_PRODUCER_ID &&
  topicData.every(({ partitions }) =>
    partitions.every(({ messages }) => messages.every((one) => !('timestamp' in one))),
  );

// kafkajs copies each record six times on its way into a request, and sums each batch in JavaScript.
replaceProtocolModule<(request: Produce) => object>('requests/produce/v3/request', (original) => (request) => {
  if (!isPlain(request)) return original(request);
  const encode = async () => {
    const buf = encodeProduce(request, Date.now());
    return { __proto__: PooledEncoder.prototype as object, buf, offset: buf.length };
  };
  return { ...original(request), encode };
});
