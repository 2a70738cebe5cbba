import { Injectable } from '@nestjs/common';
import { type MemorySettings, parseStored, stringifyJson, type Turn } from '@reach/contracts';
import { Scratch } from '@reach/counters';

const keyOf = (unit: string) => `turn:${unit}`;

/** Turns word for word, under their units' ids. Only a session's row says which are its own, and still to be shown. */
@Injectable()
export class RecentTurns {
  constructor(private readonly scratch: Scratch) {}

  keep(unit: string, { said, answered, status }: Turn, settings: MemorySettings): Promise<void> {
    return this.scratch.set(keyOf(unit), stringifyJson({ said, answered, status }), settings.recent_idle_ms);
  }

  async read(units: string[]): Promise<Map<string, Turn>> {
    const texts = await Promise.all(units.map((unit) => this.scratch.get(keyOf(unit))));
    return new Map(units.flatMap((unit, at) => (texts[at] ? [[unit, parseStored<Turn>(texts[at])]] : [])));
  }

  /** They expire when the session has been idle, not when they are old. */
  async renew(units: string[], settings: MemorySettings): Promise<void> {
    await Promise.all([...(await this.read(units))].map(([unit, turn]) => this.keep(unit, turn, settings)));
  }

  async drop(units: string[]): Promise<void> {
    await Promise.all(units.map((unit) => this.scratch.delete(keyOf(unit))));
  }
}
