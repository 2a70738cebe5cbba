export type Labels<Name extends string = string> = Record<Name, string>;
export type Sink = (labels: Labels, value: number) => void;

export const MAX_SERIES = 5000;
/** Their values come from tenants' catalogs. Every other label has a few values that the code fixes. */
const OPEN_LABELS = new Set(['tenant', 'tool', 'error', 'backend', 'breaker', 'channel', 'model', 'rule', 'topic']);

/** Records nothing until metrics are served. */
export class Metric<Label extends string = string> {
  private sink?: Sink;
  private readonly series = new Set<string>();

  constructor(
    readonly type: 'counter' | 'gauge' | 'histogram',
    readonly name: string,
    readonly help: string,
    readonly labelNames: Label[],
  ) {}

  get isOn(): boolean {
    return this.sink !== undefined;
  }

  /** Begins anew, with no series. */
  recordInto(sink: Sink | undefined): void {
    this.sink = sink;
    this.series.clear();
  }

  record(labels: Labels<Label>, value = 1): void {
    this.sink?.(this.bounded(labels), value);
  }

  private bounded(labels: Labels<Label>): Labels {
    const key = this.labelNames.map((name) => labels[name]).join('\n');
    if (this.series.size < MAX_SERIES) this.series.add(key);
    if (this.series.has(key)) return labels;
    return Object.fromEntries(this.labelNames.map((name) => [name, OPEN_LABELS.has(name) ? '(other)' : labels[name]]));
  }
}
