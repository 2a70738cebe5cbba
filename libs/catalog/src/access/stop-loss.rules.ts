import { durationMs } from '@reach/contracts';
import type { Revision } from '../revision.ts';

export interface StopLoss {
  denials: number;
  failures: number;
  lastsMs: number;
}

/** The agent's own settings, then its tenant's, then the defaults. Nothing if it is turned off. */
export function stopLossOf({ settings, agents }: Revision, agent: string): StopLoss | undefined {
  const ofTenant = settings.limits.stop_loss;
  const own = agents.get(agent)?.limits.stop_loss;
  if (!agents.has(agent) || (own ?? ofTenant) === false) return undefined;
  const { denials = 5, failures = 10, lasts = '15m' } = { ...ofTenant, ...own };
  return { denials, failures, lastsMs: durationMs(lasts) };
}
