import { setTimeout as delay } from 'node:timers/promises';
import { times } from '../support/waiting.ts';
import { deckOf, faultsOn } from './harness/faults.ts';
import { requestMaker } from './harness/requests.ts';
import { inflict, inflictAll } from './harness/schedule.ts';

export const STORMS = {
  short: { perSecond: 50, requests: 0, decks: 1, atOnce: 4, pauseMs: [300, 2000], rewinds: ['requests'], deaths: [] },
  long: {
    perSecond: 150,
    requests: 100_000,
    decks: 4,
    atOnce: 3,
    pauseMs: [500, 5000],
    rewinds: ['executor', 'permission', 'requests', 'router', 'delivery'],
    deaths: ['router', 'permission', 'executor', 'all'],
  },
};

const HEAD_START_MS = 5000;
/** Longer than a dead replica's partitions may take to move. */
const STAYS_DEAD_MS = 16_000;

/** Load, and under it: every kind of fault at random, and then a rolling restart and some deaths, each by itself. */
export async function runStorm(cluster, chanceFor, { perSecond, requests, decks, atOnce, pauseMs, rewinds, deaths }) {
  const { reach, traffic } = cluster;
  const { record } = traffic;
  const chance = chanceFor('faults');
  const faults = faultsOn(cluster, chance);
  // The rewinds come first, because each replays all that came before it.
  const dealt = [
    ...rewinds.map((group) => faults.rewind(group)),
    ...times(decks, () => chance.shuffled(deckOf(faults, cluster, chance))).flat(),
  ];

  let isOver = false;
  const load = traffic.flow(requestMaker(chanceFor('requests')), perSecond, (sent) => isOver && sent >= requests);
  await delay(HEAD_START_MS);
  await inflictAll(dealt, record, { atOnce, pauseMs: () => chance.between(...pauseMs) });

  const alone = async (fault) => {
    await traffic.caughtUp();
    await inflict(fault, record, { alone: true });
  };
  await alone(deaths.length ? faults.rollingRestart('everything', reach.processes) : faults.rollingRestart('executor'));
  for (const name of deaths) {
    const replica = reach.processes.find((one) => one.name === name);
    await alone(faults.kill(replica, () => delay(STAYS_DEAD_MS)));
  }
  isOver = true;
  await load;
}
