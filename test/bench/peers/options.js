import { parseArgs } from 'node:util';

/** In the order of each round, so that ours and the peers take turns. */
const SYSTEMS = [
  'reach',
  'bullmq-fsync',
  'reach-traced',
  'bullmq-tuned',
  'reach-client',
  'restate',
  'reach-split',
  'dbos',
  'reach-100',
  'floor',
];

const USAGE = `npm run bench:peers -- [--json FILE] [--systems A,B] [--rounds 3] [--warm-up 8] [--seconds 7]
Systems: ${SYSTEMS.join(', ')}`;

export function readOptions() {
  const text = (byDefault) => ({ type: 'string', default: byDefault });
  const { values } = parseArgs({
    options: {
      json: text(),
      systems: text(SYSTEMS.join()),
      rounds: text('3'),
      'warm-up': text('8'),
      seconds: text('7'),
    },
  });
  const systems = values.systems.split(',');
  const [rounds, warmUp, seconds] = [values.rounds, values['warm-up'], values.seconds].map(Number);
  if (!systems.every((name) => SYSTEMS.includes(name)) || ![rounds, warmUp, seconds].every((number) => number > 0))
    throw new Error(USAGE);
  return { json: values.json, systems, rounds, warmUp, seconds };
}
