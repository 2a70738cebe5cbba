import type { BreakerSettings } from '@reach/contracts';
import { type Lifecycle, Slots } from '@reach/runtime';
import CircuitBreaker from 'opossum';
import type { Sign } from './classify.rules.ts';

const FIRST_RECOVERY_SLOTS = 2;
const PROBE_BUSY_RETRY_MS = 1000;
const FAILURE = new Error('the call failed');

/** Permission to make one call. Its end must be reported, with no sign if nothing was tried. */
export type Pass = (sign?: Sign) => void;

/**
 * Stops calls to a failing backend, tries one after a pause, and then lets traffic back gradually.
 * opossum is told about each call when it ends. Run inside it, calls would count from their start, and those that hang
 * would water down the failure rate.
 */
export class Breaker {
  /** After a recovery it starts small and grows by one with each answer, so traffic doubles with each round trip. */
  readonly ramp: Slots;
  private circuit: CircuitBreaker<[failed: boolean], void>;
  private openUntil = 0;
  private probing = false;
  private timeouts = 0;

  constructor(
    private readonly settings: BreakerSettings,
    private readonly announce: (downForMs: number) => void,
    lifecycle: Lifecycle,
  ) {
    this.ramp = new Slots(Infinity, lifecycle);
    this.circuit = this.newCircuit();
  }

  get isOpen(): boolean {
    return this.circuit.opened;
  }

  get retryAfterMs(): number {
    return this.circuit.opened ? Math.max(1, this.openUntil - Date.now()) : PROBE_BUSY_RETRY_MS;
  }

  admit(): Pass | undefined {
    const { circuit } = this;
    if (circuit.closed) {
      return (sign) => {
        if (sign && circuit === this.circuit && circuit.closed) this.count(sign);
      };
    }
    if (circuit.opened || this.probing) return undefined;
    this.probing = true;
    return (sign) => {
      this.probing = false;
      // Any answer but a fault shows that the backend is back.
      if (sign && circuit.halfOpen) this.report(sign === 'fault' || sign === 'timeout');
    };
  }

  /** Another replica's breaker has opened. */
  openToo(): void {
    if (this.circuit.opened) return;
    this.openUntil = Date.now() + this.settings.open_ms;
    this.circuit.open();
  }

  shutdown(): void {
    this.circuit.shutdown();
  }

  private count(sign: Sign): void {
    if (sign === 'good' || sign === 'neutral') this.ramp.size++;
    if (sign === 'neutral') return;
    this.timeouts = sign === 'good' ? 0 : this.timeouts + (sign === 'timeout' ? 1 : 0);
    if (this.timeouts >= this.settings.timeouts) this.circuit.open();
    else this.report(sign !== 'good');
  }

  private report(failed: boolean): void {
    this.circuit.fire(failed).catch(() => {});
  }

  private newCircuit(): Breaker['circuit'] {
    const { failure_percent, min_calls, window_ms, open_ms } = this.settings;
    const circuit = new CircuitBreaker((failed: boolean) => (failed ? Promise.reject(FAILURE) : Promise.resolve()), {
      timeout: false,
      errorThresholdPercentage: failure_percent,
      volumeThreshold: min_calls,
      rollingCountTimeout: window_ms,
      resetTimeout: open_ms,
      rollingPercentilesEnabled: false,
      enableSnapshots: false,
    });
    circuit.on('halfOpen', () => (this.openUntil = 0));
    circuit.on('open', () => {
      const isNews = this.openUntil === 0;
      this.openUntil = Date.now() + open_ms;
      if (isNews) this.announce(open_ms);
    });
    circuit.on('close', () => {
      // opossum keeps its old counts when it closes, and would open again at the next failure.
      queueMicrotask(() => circuit.shutdown());
      this.circuit = this.newCircuit();
      this.timeouts = 0;
      this.ramp.size = FIRST_RECOVERY_SLOTS;
      this.announce(0);
    });
    return circuit;
  }
}
