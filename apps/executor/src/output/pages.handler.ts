import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, GET_PAGE, objectionToCaller } from '@reach/catalog';
import {
  type DecidedCall,
  type GrantedCall,
  type Json,
  MIB,
  MINUTE_MS,
  type Outcome,
  type PageRef,
  parseStored,
  reachError,
  requestKey,
  stringifyJson,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { LRUCache } from 'lru-cache';
import { budgetOf, inlineLimit } from './budget.rules.ts';
import { applyMasks } from './mask.rules.ts';
import { pageOf } from './page.rules.ts';
import { PagesStore } from './pages.store.ts';

const notFound = (message: string): Outcome => ({ status: 'failed', error: reachError('not_found', message) });

const NOTHING_KEPT = notFound('You have no request with this id whose result left something out.');

@Controller()
export class PagesHandler {
  /** Without it, each page of a large output would parse all of it again. */
  private readonly recent = new LRUCache<string, { output: Json }>({
    maxSize: 64 * MIB,
    ttl: MINUTE_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly catalog: Catalog,
    private readonly store: PagesStore,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(GET_PAGE)
  async getPage(call: GrantedCall): Promise<Outcome> {
    const { caller, origin } = call;
    const ref = call.arguments as PageRef;
    const key = requestKey({ caller, id: ref.request_id });
    const kept = await this.lifecycle.persist(() => this.store.find(key));
    const earlier = kept && (kept.user ?? undefined) === caller.user && parseStored<DecidedCall>(kept.call);
    if (!earlier || !('grant' in earlier)) return NOTHING_KEPT;

    // What was hidden then stays hidden, and so does what the caller has lost the right to since.
    const revision = await this.catalog.of(call);
    const tool = revision.findTool(earlier.tool);
    if (!tool) return notFound(`The tool ${earlier.tool} no longer exists.`);
    const objection = objectionToCaller(tool, caller);
    if (objection) return { status: 'rejected', error: objection.error };
    const held = revision.scopesOf(caller);
    const hiddenNow = Object.entries(tool.manifest.mask).flatMap(([pointer, scope]) =>
      held.has(scope) ? [] : pointer,
    );
    const output = await this.maskedOutput(key, kept.length, [...new Set([...earlier.grant.masks, ...hiddenNow])]);
    if (output === undefined) return NOTHING_KEPT;

    const budget = { bytes: inlineLimit(tool, origin), tokens: ref.max_tokens ?? budgetOf(tool, origin).tokens };
    const page = pageOf(output, ref, budget);
    return page ? { status: 'succeeded', output: page } : notFound('The output has nothing at this path and cursor.');
  }

  private async maskedOutput(key: string, size: number, masks: string[]): Promise<Json | undefined> {
    const name = stringifyJson([key, size, masks]);
    const known = this.recent.get(name);
    if (known) return known.output;
    const text = await this.lifecycle.persist(() => this.store.outcomeOf(key));
    const { output: whole } = parseStored<{ output?: Json }>(text ?? '{}');
    if (whole === undefined) return undefined;
    const { output } = applyMasks(whole, masks);
    this.recent.set(name, { output }, { size });
    return output;
  }
}
