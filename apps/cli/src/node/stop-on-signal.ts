import { log } from '@reach/telemetry';

/** Longer than the longest attempt and its recording. */
export const GRACE_MS = 45_000;

/** The first signal drains. Later ones are ignored, because npm and shells pass one keypress on more than once. */
export function stopOnSignal(stop: () => Promise<void>): void {
  let stopping = false;
  const giveUp = (err: unknown) => {
    log.error({ err }, 'stopped without draining');
    process.exit(1);
  };
  const onSignal = () => {
    if (stopping) return;
    stopping = true;
    log.info('draining');
    setTimeout(() => giveUp(new Error('the grace period is over')), GRACE_MS);
    stop().then(() => process.exit(0), giveUp);
  };
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
}
