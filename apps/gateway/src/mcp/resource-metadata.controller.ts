import { Controller, Get, Req } from '@nestjs/common';
import { Catalog } from '@reach/catalog';
import { Problem } from '@reach/contracts';
import { CallbackUrls } from '@reach/identity';
import type { FastifyRequest } from 'fastify';
import { addressesOf, METADATA_PATH, tenantIn } from './addresses.ts';

/** Tells a client that has no token yet where its user signs in. */
@Controller(METADATA_PATH)
export class ResourceMetadataController {
  constructor(
    private readonly catalog: Catalog,
    private readonly urls: CallbackUrls,
  ) {}

  @Get(['mcp', 'mcp/:tenant'])
  async metadata(@Req() request: FastifyRequest) {
    const { tenants } = this.catalog;
    // Among several tenants /mcp is nobody's, and one tenant's users must not be sent to another's issuer.
    const tenant = tenantIn(request) ?? (tenants.length === 1 ? tenants[0] : undefined);
    const revision = tenant === undefined ? undefined : await this.catalog.current(tenant);
    if (tenant !== undefined && !revision) throw new Problem('not_found', 'There is no such tenant.');
    const issuers = [...new Set(revision?.settings.issuers.map(({ issuer }) => issuer))].filter((id) =>
      URL.canParse(id),
    );
    return {
      resource: addressesOf(request, this.urls.publicUrl).resource,
      resource_name: 'Agent-Reach',
      bearer_methods_supported: ['header'],
      ...(issuers.length > 0 && { authorization_servers: issuers }),
    };
  }
}
