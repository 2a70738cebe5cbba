// A collection of the young generation costs what is in flight, so twice the size is half the work, and stays resident.
const FLAGS = {
  oneService: ['--max-semi-space-size=32', '--heap-growing-percent=100'],
  // V8 starts a full collection once the old generation has less room left than the young one's size.
  several: ['--max-semi-space-size=64', '--heap-growing-percent=250'],
};

// V8 would take a call's objects for long-lived and make them old at once, and dead ones would then keep young ones alive.
const ALL_BORN_YOUNG = '--no-allocation-site-pretenuring';

/**
 * V8 sizes its heap by the machine's memory: too generously on a large one, and too tightly in a container.
 * That can't be changed in a running process, so this starts Node again in its place, with the same process id.
 */
export function restartWithSizedHeap(isOneService: boolean): void {
  const { execPath, execArgv, argv, env } = process;
  const isSized = [...execArgv, env.NODE_OPTIONS ?? ''].some((option) => /max.semi.space.size/.test(option));
  // A channel to a parent, such as a process manager's, would not survive.
  if (isSized || process.channel || process.permission || process.platform === 'win32') return;
  const flags = isOneService ? FLAGS.oneService : FLAGS.several;
  process.execve?.(execPath, [execPath, ...flags, ALL_BORN_YOUNG, ...execArgv, ...argv.slice(1)], env);
}
