import { type BreakerSettings, DAY_MS, MIB, MINUTE_MS, type Tuning } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { Revision } from './revision.ts';
import type { Tool } from './tool.ts';

const DEFAULTS = {
  max_retries: 2,
  backoff: 'exponential',
  backoff_ms: 200,
  max_response_bytes: 16 * MIB,
  key_window_ms: 7 * DAY_MS,
  derived_key_window_ms: 5 * MINUTE_MS,
} as const;

export const tenantTuningOf = ({ settings }: Revision) => ({ ...DEFAULTS, ...settings.execution });

/** The tool's own settings, then its backend's, then its tenant's, then the defaults. */
export const tuningOf = oncePer((tool: Tool): Required<Tuning> => ({
  ...DEFAULTS,
  timeout_ms: tool.isWrite || tool.manifest.sql ? 15_000 : 5000,
  ...tool.revision.settings.execution,
  ...tool.backend?.execution,
  ...tool.manifest.execution,
}));

/** The arguments that a derived idempotency key is made of. */
export const keyArguments = oncePer(
  (tool: Tool): string[] => tool.manifest.execution.idempotent_key?.split('+').map((name) => name.trim()) ?? [],
);

const BREAKER_DEFAULTS = { failure_percent: 50, min_calls: 10, window_ms: 20_000, timeouts: 3, open_ms: 30_000 };

/** The breaker that guards a tool: its group's, or else its backend's. The name is unique in the installation. */
export const breakerOf = oncePer((tool: Tool): { name: string; settings: BreakerSettings } => {
  const { tenant, settings } = tool.revision;
  const { breaker_group: group, backend } = tool.manifest;
  const own = group ? settings.breaker_groups[group] : tool.backend?.breaker;
  return {
    name: group ? `${tenant}/group/${group}` : `${tenant}/backend/${backend}`,
    settings: { ...BREAKER_DEFAULTS, ...settings.breaker, ...own },
  };
});
