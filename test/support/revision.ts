import { Revision } from '@reach/catalog';
import { TenantDefinition } from '@reach/contracts';
import { httpBackend } from './workspace.ts';

/** A compiled catalog of these tools, for code that runs without an installation. */
export const revisionOf = (tools: object[], settings = {}) =>
  new Revision(
    'acme',
    'r1',
    TenantDefinition.parse({ settings, backends: { main: httpBackend('http://127.0.0.1:1') }, tools }),
  );

export const toolOf = (manifest) => revisionOf([manifest]).tool(manifest.name);
