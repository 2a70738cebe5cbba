import type { ServiceName } from './names.ts';

export class Topics {
  constructor(readonly prefix = 'reach') {}

  requests(tenant: string): string {
    return `${this.prefix}.${tenant}.requests`;
  }

  /** `agent` is given for an agent with `results: own`. */
  results(tenant: string, agent?: string): string {
    return `${this.prefix}.${tenant}.results${agent ? `.${agent}` : ''}`;
  }

  audit(tenant: string): string {
    return `${this.prefix}.${tenant}.audit`;
  }

  deadLetters(tenant: string): string {
    return `${this.prefix}.${tenant}.dead-letters`;
  }

  /** The topics that every tenant has. */
  ofTenant(tenant: string): string[] {
    return [this.requests(tenant), this.results(tenant), this.audit(tenant), this.deadLetters(tenant)];
  }

  inbox(service: ServiceName): string {
    return `${this.prefix}-internal.${service}`;
  }

  /** Answers to questions between services. */
  replies(): string {
    return `${this.prefix}-internal.replies`;
  }

  /** Internal events that were forged, or that made their handler fail. */
  quarantine(): string {
    return `${this.prefix}-internal.quarantine`;
  }

  consumerGroup(name: ServiceName | 'requests' | `${'replies' | 'operator'}-${string}`): string {
    return `${this.prefix}-${name}`;
  }
}
