import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, RECALL, type RecallArguments } from '@reach/catalog';
import { type GrantedCall, type Outcome, SECOND_MS } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { Recaller } from './recaller.ts';

@Controller()
export class RecallHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly recaller: Recaller,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(RECALL)
  async recall(call: GrantedCall): Promise<Outcome> {
    const revision = await this.catalog.of(call);
    const { memories, wordsOnly } = await this.lifecycle.persist(() =>
      this.recaller.recall(call.caller, revision, {
        ...(call.arguments as RecallArguments),
        embedWithinMs: 3 * SECOND_MS,
      }),
    );
    return { status: 'succeeded', output: { memories, ...(wordsOnly && { words_only: true }) } };
  }
}
