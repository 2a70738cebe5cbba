import { Injectable } from '@nestjs/common';
import { Database } from '@reach/database';

export interface KeptOutput {
  user: string | null;
  call: string;
  /** Changes if a resolution replaces the outcome. */
  length: number;
}

/** Reads the whole outcomes that the ledger keeps for results that left something out. */
@Injectable()
export class PagesStore {
  constructor(private readonly database: Database) {}

  async find(key: string): Promise<KeptOutput | undefined> {
    const [row] = await this.database.query<KeptOutput>(
      `SELECT "user", call, octet_length(outcome) AS length FROM executor.ledger
       WHERE id = $1 AND outcome IS NOT NULL AND call IS NOT NULL`,
      [key],
    );
    return row;
  }

  async outcomeOf(key: string): Promise<string | undefined> {
    const [row] = await this.database.query<{ outcome: string | null }>(
      'SELECT outcome FROM executor.ledger WHERE id = $1',
      [key],
    );
    return row?.outcome ?? undefined;
  }
}
