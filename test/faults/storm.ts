import { setTimeout as delay } from 'node:timers/promises';
import { times, until } from '../support/waiting.ts';
import { deckOf, faultsOn } from './harness/faults.ts';
import { requestMaker } from './harness/requests.ts';
import { inflict, inflictAll } from './harness/schedule.ts';

/**
 * `requests` and `decks` say how much is sent and dealt. `rewinds` says after how many faults each comes,
 * and `deaths` are those whose recovery is timed.
 */
export const STORMS = {
  short: { perSecond: 60, mostOpen: 600, requests: 0, decks: 1, rewinds: { requests: 16 }, deaths: [] },
  long: {
    perSecond: 400,
    mostOpen: 2500,
    requests: 100_000,
    decks: 4,
    rewinds: { executor: 0, permission: 1, requests: 14 },
    deaths: ['router', 'permission', 'executor', 'all'],
  },
};

const AT_ONCE = 4;
const PAUSE_MS = [300, 2000];
/** The share of the requests that the random faults are spread over. */
const STORMY_SHARE = 0.88;
const HEAD_START_MS = 5000;
/** While a recovery is timed, the rate leaves the other replicas room to catch up. */
const CALM_PER_SECOND = 100;
/** Longer than a dead replica's partitions may take to move. */
const STAYS_DEAD_MS = 16_000;

/** Every kind of fault at random under load, and then a rolling restart and some deaths, each by itself. */
export async function runStorm(cluster, chanceFor, { perSecond, mostOpen, requests, decks, rewinds, deaths }) {
  const { reach, traffic } = cluster;
  const { record } = traffic;
  const chance = chanceFor('faults');
  const faults = faultsOn(cluster, chance);
  const makeRequest = requestMaker(chanceFor('requests'));

  async function underLoad(rate: number, open: number, least: number, work: () => Promise<unknown>) {
    let isOver = false;
    const load = traffic.flow(makeRequest, rate, () => isOver && record.requests.length >= least, open);
    await work();
    isOver = true;
    await load;
  }

  const dealt = times(decks, () => chance.shuffled(deckOf(faults, cluster, chance))).flat();
  // Each rewind replays all that came before it, under a newer catalog. So they come early.
  for (const [group, place] of Object.entries(rewinds)) dealt.splice(place, 0, faults.rewind(group));
  dealt.unshift(faults.changeCatalog());
  const pause = async (share: number) => {
    await delay(chance.between(...PAUSE_MS));
    // If the system has stalled, the checker will say so.
    await until('requests', () => record.requests.length >= share * STORMY_SHARE * requests, 20_000).catch(() => {});
  };
  await underLoad(perSecond, mostOpen, STORMY_SHARE * requests, async () => {
    await delay(HEAD_START_MS);
    await inflictAll(dealt, record, { atOnce: AT_ONCE, pause });
  });

  const named = (name) => reach.processes.find((one) => one.name === name);
  const lone = [
    deaths.length ? faults.rollingRestart('everything', reach.processes) : faults.rollingRestart('executor'),
    ...deaths.map((name) => faults.kill(named(name), () => delay(STAYS_DEAD_MS))),
  ];
  await underLoad(Math.min(perSecond, CALM_PER_SECOND), Infinity, requests, async () => {
    for (const fault of lone) {
      await Promise.all([traffic.caughtUp(), ...reach.processes.map((one) => one.ready())]);
      await inflict(fault, record, { alone: true });
    }
  });
}
