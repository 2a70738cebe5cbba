// Loaded into the product with --import, so that the test knows each route that its server really has.
import { subscribe } from 'node:diagnostics_channel';

subscribe('fastify.initialization', ({ fastify }) =>
  fastify.addHook('onRoute', ({ method, url }) => {
    for (const one of [method].flat()) if (one !== 'HEAD') console.log(`route ${one} ${url}`);
  }),
);
