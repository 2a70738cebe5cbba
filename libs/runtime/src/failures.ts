/** One of the installation's own servers can't be reached. The same work is worth trying again. */
export class Unavailable extends Error {
  constructor(server: string, cause: unknown) {
    const { message, code } = cause as NodeJS.ErrnoException;
    super(`${server} is unavailable: ${message || code}`);
  }
}

/** The process is stopping. Whatever was waiting is left for redelivery. */
export class Interrupted extends Error {
  constructor() {
    super('The process is stopping.');
  }
}

export const isTransient = (error: unknown): boolean => error instanceof Unavailable || error instanceof Interrupted;
