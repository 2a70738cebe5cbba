// Run by itself, it installs Debian's Chromium unless there is one. CHROMIUM names another.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

export const CHROMIUM = process.env.CHROMIUM ?? '/usr/bin/chromium';

if (import.meta.main && !existsSync(CHROMIUM)) {
  if (process.env.CHROMIUM || !existsSync('/usr/bin/apt-get'))
    throw new Error(`There is no ${CHROMIUM}. Set CHROMIUM to the path of Chromium or Chrome.`);
  const [command, ...first] = [...(process.getuid() === 0 ? [] : ['sudo']), 'apt-get'];
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const apt = (...args) => execFileSync(command, [...first, '-qq', ...args], { stdio: 'inherit', env });
  apt('update');
  apt('install', '-y', '--no-install-recommends', 'chromium', 'fonts-inter', 'fonts-wqy-microhei');
}
