// Preloaded into `reach dev`, whose embedded database reads the same clock. SIGUSR2 moves it to the time in CLOCK_FILE.
import { readFileSync } from 'node:fs';

const realNow = Date.now;
let offsetMs = 0;

function set() {
  const time = readFileSync(process.env.CLOCK_FILE, 'utf8');
  offsetMs = Date.parse(time) - realNow();
  console.log(`clock ${time}`);
}

Date.now = () => realNow() + offsetMs;
process.on('SIGUSR2', set);
set();
