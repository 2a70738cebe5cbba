import { Injectable } from '@nestjs/common';
import { Database, HeldRows } from '@reach/database';
import { DUE_RUNS } from './run.store.ts';

/** The runs whose next move this router has in hand, or whose step it has sent on and not heard of since. */
@Injectable()
export class HeldRuns extends HeldRows {
  constructor(database: Database) {
    super(database, DUE_RUNS.table);
  }
}
