import { log } from '@reach/telemetry';
import { Unavailable } from './failures.ts';

/** Logs a server's outage when it begins and when it ends, not once per failed call. */
export class Outage {
  ongoing = false;

  constructor(private readonly server: string) {}

  begin(cause: unknown): Unavailable {
    const error = new Unavailable(this.server, cause);
    if (!this.ongoing) log.warn(error.message);
    this.ongoing = true;
    return error;
  }

  end(): void {
    if (this.ongoing) log.info(`${this.server} is back`);
    this.ongoing = false;
  }
}
