import { Revision } from '@reach/catalog';
import type { TenantDefinition } from '@reach/contracts';
import type { Place } from '../finding.ts';
import { inTurns } from '../turns.ts';
import { checkAccess } from './access.ts';
import { checkAdapters } from './adapters.ts';
import { checkChannels } from './channels.ts';
import { checkExecution } from './execution.ts';
import { checkLookAlikes } from './look-alikes.ts';
import { checkRouting } from './routing.ts';
import { checkRuns } from './runs.ts';
import type { Subject } from './subject.ts';
import { checkTools } from './tools.ts';

/** Where a definition's parts were written. The lists are in the order of its tools and flows. */
export interface Places extends Pick<Subject, 'settings' | 'backends' | 'domains' | 'channels'> {
  tools: Place[];
  flows: Place[];
}

type Check = (subject: Subject) => void | Promise<void>;

// No check reads a file, because the gateway runs them too.
const OF_TOOLS_ALONE: Check[] = [checkTools, checkLookAlikes];
const OF_THE_WHOLE: Check[] = [checkAdapters, checkAccess, checkExecution, checkRouting, checkRuns, checkChannels];

export function subjectOf(tenant: string, definition: TenantDefinition, places: Places): Subject {
  const revision = new Revision(tenant, 'draft', definition);
  const placeOf = new Map(definition.tools.map((manifest, index) => [manifest, places.tools[index]]));
  return {
    ...places,
    revision,
    tools: revision.tools.flatMap((tool) => {
      const place = placeOf.get(tool.manifest);
      return place ? { tool, place } : [];
    }),
    flows: definition.flows.flatMap((flow, index) => (places.flows[index] ? { flow, place: places.flows[index] } : [])),
  };
}

/** An environment changes no tool, so what concerns the tools alone needs checking only once. */
export async function runChecks(subject: Subject, { toolsAreChecked = false } = {}): Promise<void> {
  for await (const check of inTurns([...(toolsAreChecked ? [] : OF_TOOLS_ALONE), ...OF_THE_WHOLE]))
    await check(subject);
}
