import { Injectable } from '@nestjs/common';
import { BusyMap, Lifecycle, type Release, Slots } from '@reach/runtime';

/** Lines up this process's writes to one resource, so that only the first of them competes for its lock. */
@Injectable()
export class ResourceQueues {
  private readonly queues = new BusyMap<string, Slots>();

  constructor(private readonly lifecycle: Lifecycle) {}

  /** Nothing, if the deadline comes first. */
  async take(lock: string, deadline: number): Promise<Release | undefined> {
    const queue = this.queues.getOrInsertComputed(lock, () => new Slots(1, this.lifecycle));
    const turn = await queue.take(deadline);
    if (typeof turn !== 'function') return undefined;
    return () => {
      turn();
      if (queue.idle && this.queues.get(lock) === queue) this.queues.delete(lock);
    };
  }
}
