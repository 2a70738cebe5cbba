type Check = () => boolean | Promise<boolean>;

/** What /healthz and /readyz ask. A failed `live` check means that only a restart will help. */
export class Health {
  private readonly checks = { live: new Map<string, Check>(), ready: new Map<string, Check>() };

  add(kind: 'live' | 'ready', name: string, check: Check): void {
    this.checks[kind].set(name, check);
  }

  /** The names of the checks that fail. */
  async failing(kind: 'live' | 'ready'): Promise<string[]> {
    const checks = [...this.checks.live, ...(kind === 'ready' ? this.checks.ready : [])];
    const passed = await Promise.all(checks.map(([, check]) => Promise.try(check).catch(() => false)));
    return checks.filter((_, index) => !passed[index]).map(([name]) => name);
  }
}
