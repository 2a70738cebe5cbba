import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { MINUTE_MS } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { MemoryStore } from './memory.store.ts';
import { UpkeepStore } from './upkeep.store.ts';

const SWEEP_EVERY_MS = 10 * MINUTE_MS;

@Injectable()
export class MemoryRetention implements OnApplicationBootstrap {
  constructor(
    private readonly store: MemoryStore,
    private readonly upkeep: UpkeepStore,
    private readonly lifecycle: Lifecycle,
  ) {}

  onApplicationBootstrap(): void {
    this.lifecycle.every("memory's retention", SWEEP_EVERY_MS, () => this.sweep());
  }

  private async sweep(): Promise<boolean> {
    const owners = await this.upkeep.ownersWithExpired();
    for (const id of owners) await this.store.change(id, (owner) => owner.deleteExpired());
    return (await this.upkeep.deleteLeftovers()) || owners.length > 0;
  }
}
