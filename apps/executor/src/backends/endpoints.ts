import type { Sign } from './classify.rules.ts';

/** The weight of the newest attempt in the running averages. */
const SMOOTHING = 0.2;
/** An endpoint that refused a connection is passed over for this long, unless a probe passes first. */
const SHUNNED_MS = 10_000;
/** Even the worst endpoint gets a little traffic, or it could never show that it has recovered. */
const LEAST_SHARE = 0.02;

export class Endpoint {
  failsProbe = false;
  private shunnedUntil = 0;
  private successRate = 1;
  private latencyMs?: number;

  constructor(readonly name: string) {}

  isHealthy(now: number): boolean {
    return !this.failsProbe && now >= this.shunnedUntil;
  }

  get merit(): number {
    return this.successRate ** 4 / (1 + (this.latencyMs ?? 0));
  }

  noteAttempt(sign: Sign | undefined, sent: boolean, ms: number, now: number): void {
    const failed = sign === 'fault' || sign === 'timeout';
    if (sign) this.successRate += SMOOTHING * ((failed ? 0 : 1) - this.successRate);
    // Failing fast must not look like being fast.
    if (sign !== 'fault') this.latencyMs = (this.latencyMs ?? ms) + SMOOTHING * (ms - (this.latencyMs ?? ms));
    if (failed && !sent) this.shunnedUntil = now + SHUNNED_MS;
  }

  noteProbe(passed: boolean): void {
    this.failsProbe = !passed;
    if (passed) this.shunnedUntil = 0;
  }
}

/** Prefers an endpoint that is healthy and new to this call, and among those draws by recent success and latency. */
export function chooseEndpoint(endpoints: Endpoint[], tried: Endpoint[], now: number, random: number): Endpoint {
  if (endpoints.length === 1) return endpoints[0] as Endpoint;
  const untried = endpoints.filter((endpoint) => !tried.includes(endpoint));
  const healthy = (among: Endpoint[]) => among.filter((endpoint) => endpoint.isHealthy(now));
  const candidates = [healthy(untried), healthy(endpoints), untried].find(({ length }) => length) ?? endpoints;

  const best = Math.max(...candidates.map(({ merit }) => merit));
  const weights = candidates.map(({ merit }) => Math.max(merit, best * LEAST_SHARE));
  let ticket = random * weights.reduce((sum, weight) => sum + weight);
  return candidates.find((_, index) => (ticket -= weights[index] ?? 0) < 0) ?? (candidates[0] as Endpoint);
}
