import { AddressRefused, MissingSecret } from '@reach/catalog';
import { reachError, type ReachError } from '@reach/contracts';
import { SendFailure } from './channel.ts';

/** Whatever a send threw, as the caller may see it. */
export function errorOf(thrown: unknown): ReachError {
  if (thrown instanceof SendFailure) return thrown.error;
  if (thrown instanceof AddressRefused) return reachError('forbidden', thrown.message);
  if (thrown instanceof MissingSecret) return reachError('unavailable', thrown.message);
  if ((thrown as Error).name === 'TimeoutError') return reachError('timeout', 'The channel did not answer in time.');
  return reachError('unavailable', 'The channel could not be reached.');
}
