import ipaddr from 'ipaddr.js';

export type Network = [ipaddr.IPv4 | ipaddr.IPv6, number];

export const PRIVATE_NETWORKS = [
  '127.0.0.0/8',
  '::1',
  '10.0.0.0/8',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '100.64.0.0/10',
  'fc00::/7',
];

const NEVER = new Set(['linkLocal', 'unspecified', 'multicast', 'broadcast']);

/** An address alone is a network of one. Throws on anything else. */
export function parseNetwork(text: string): Network {
  if (text.includes('/')) return ipaddr.parseCIDR(text);
  const address = ipaddr.parse(text);
  return [address, address.kind() === 'ipv4' ? 32 : 128];
}

/** Where a tenant's URL may lead. It is asked about the address that is dialled, so a name can't lie. */
export class AddressRule {
  private readonly networks: Network[];

  constructor(
    allowedNetworks: string[],
    /** Ports on this machine that belong to the installation. */
    readonly ownPorts = new Set<number>(),
  ) {
    this.networks = allowedNetworks.map(parseNetwork);
  }

  /** Why the address may not be dialled, if it may not. */
  objectionTo(ip: string, port: number): string | undefined {
    const address = ipaddr.process(ip);
    const range = address.range();
    if (NEVER.has(range)) return `${ip} is a link-local or reserved address`;
    if (range === 'loopback' && this.ownPorts.has(port)) return `port ${port} belongs to Agent-Reach itself`;
    const isListed = this.networks.some((network) => network[0].kind() === address.kind() && address.match(network));
    return range === 'unicast' || isListed ? undefined : `${ip} is a private address outside REACH_ALLOWED_NETWORKS`;
  }
}
