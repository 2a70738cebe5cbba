import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

export const kafkajsModule = (path: string): unknown => require(`kafkajs/src/${path}`);

export const prototypeOf = <Instance>(path: string): Instance =>
  (kafkajsModule(path) as { prototype: Instance }).prototype;

/** Swaps one of kafkajs's protocol modules. They are required on first use, so this must come before any connection. */
export function replaceProtocolModule<Exports>(path: string, replace: (original: Exports) => Exports): Exports {
  const file = require.resolve(`kafkajs/src/protocol/${path}`);
  const original = require(file) as Exports;
  return ((require.cache[file] as NodeJS.Module).exports = replace(original));
}
