import { type Tool, tuningOf } from '@reach/catalog';

/** With the poller's round, this settles a crashed claim within the tool's timeout plus 15 s. */
const SLACK_MS = 10_000;
/** What must be left after an attempt, to record it. */
const RECORDING_MS = 5000;

export const leaseMsOf = (tool: Tool): number => tuningOf(tool).timeout_ms + SLACK_MS;

/** A claim's lease on this process's own clock. It is counted from before the database was asked, so it errs short. */
export class Lease {
  constructor(
    private readonly tool: Tool,
    private readonly renew: (leaseMs: number) => Promise<boolean>,
    private askedAt = -Infinity,
  ) {}

  /** Whether the claim will outlast one more attempt. Renews it when needed. */
  async hold(): Promise<boolean> {
    while (performance.now() - this.askedAt > SLACK_MS - RECORDING_MS) {
      const askedAt = performance.now();
      if (!(await this.renew(leaseMsOf(this.tool)))) return false;
      this.askedAt = askedAt;
    }
    return true;
  }
}
