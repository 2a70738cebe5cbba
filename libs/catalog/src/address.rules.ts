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
/** Clouds' metadata services that are in a private range instead of the link-local one. */
const METADATA = new Set(['fd00:ec2::254', 'fd20:ce::254', '100.100.100.200']);
const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');

export interface Server {
  ip: string;
  port: number;
}

const canonical = (ip: string) => ipaddr.process(ip.replace(/%.*/, ''));

/** An address alone is a network of one. Throws on anything else. */
export function parseNetwork(text: string): Network {
  if (text.includes('/')) return ipaddr.parseCIDR(text);
  const address = ipaddr.parse(text);
  return [address, address.kind() === 'ipv4' ? 32 : 128];
}

/** Where a tenant's URL may lead. It is asked about the address that is dialled, so a name can't lie. */
export class AddressRule {
  private readonly networks: Network[];
  private localAddresses = new Set<string>();
  private ownServers = new Set<string>();

  constructor(
    allowedNetworks: string[],
    /** Ports on this machine that belong to the installation. */
    readonly ownPorts = new Set<number>(),
  ) {
    this.networks = allowedNetworks.map(parseNetwork);
  }

  /** The installation's servers and services, and this machine's addresses, all of which lead to the same ports. */
  setOwn(servers: Server[], localAddresses: string[]): void {
    this.localAddresses = new Set(localAddresses.map((ip) => canonical(ip).toString()));
    this.ownServers = new Set(servers.map(({ ip, port }) => `${this.machineAt(ip)} ${port}`));
  }

  /** Why the address may not be dialled, if it may not. */
  objectionTo(ip: string, port: number): string | undefined {
    const address = canonical(ip);
    const range = address.range();
    if (NEVER.has(range) || METADATA.has(address.toString())) return `${ip} is a link-local or reserved address`;
    const machine = this.machineAt(ip);
    if ((machine === 'local' && this.ownPorts.has(port)) || this.ownServers.has(`${machine} ${port}`))
      return `port ${port} belongs to Agent-Reach itself`;
    const isIn = (network: Network) => network[0].kind() === address.kind() && address.match(network);
    const isPublic = range === 'unicast' && (address.kind() === 'ipv4' || isIn(GLOBAL_UNICAST));
    return isPublic || this.networks.some(isIn)
      ? undefined
      : `${ip} is a private address outside REACH_ALLOWED_NETWORKS`;
  }

  private machineAt(ip: string): string {
    const address = canonical(ip);
    return address.range() === 'loopback' || this.localAddresses.has(address.toString()) ? 'local' : address.toString();
  }
}
