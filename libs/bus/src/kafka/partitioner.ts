import type { ICustomPartitioner } from 'kafkajs';
import { partitionOf } from './partition.rules.ts';

/** Records without a key share a partition for one produce, because the broker's cost goes by batches. */
export class StickyPartitioner {
  private turn = Math.floor(Math.random() * 1e6);

  readonly choose: ReturnType<ICustomPartitioner> = ({ partitionMetadata, message: { partition, key } }) => {
    if (partition !== undefined) return partition;
    if (key !== undefined && key !== null) return partitionOf(key, partitionMetadata.length);
    const led = partitionMetadata.filter(({ leader }) => leader >= 0);
    return led[this.turn % led.length]?.partitionId ?? 0;
  };

  moveOn(): void {
    this.turn++;
  }
}
