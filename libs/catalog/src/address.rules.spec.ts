import * as fc from 'fast-check';
import { AddressRule, PRIVATE_NETWORKS } from './address.rules.ts';

const allows = (rule, ip, port = 443) => rule.objectionTo(ip, port) === undefined;
const strict = new AddressRule([]);
const widest = new AddressRule(['0.0.0.0/0', '::/0']);

it.each(['93.184.216.34', '2606:2800:220:1::1', '::ffff:93.184.216.34'])('allows the public address %s', (ip) => {
  expect(allows(strict, ip)).toBe(true);
});

it.each(['127.0.0.1', '::1', '10.1.2.3', '172.16.0.1', '192.168.1.1', '100.64.0.1', 'fd12::1', '::ffff:10.1.2.3'])(
  'allows the private address %s only where it is listed',
  (ip) => expect([allows(strict, ip), allows(new AddressRule(PRIVATE_NETWORKS), ip)]).toEqual([false, true]),
);

it.each(['64:ff9b::a00:1', '2002:a00:1::', '0:0:0:0:0:0:a00:1', 'fec0::1'])('does not take %s for public', (ip) => {
  expect(allows(strict, ip)).toBe(false);
});

it.each([
  'fe80::1',
  'fe80::1%eth0',
  '0.0.0.0',
  '::',
  '224.0.0.1',
  '255.255.255.255',
  'fd00:ec2::254',
  '100.100.100.200',
])('never allows %s', (ip) => expect(allows(widest, ip)).toBe(false));

it('never allows a link-local address, in either spelling', async () => {
  await fc.assert(
    fc.property(fc.nat(255), fc.nat(255), fc.nat(65_535), fc.constantFrom('', '::ffff:'), (c, d, port, prefix) => {
      expect(allows(widest, `${prefix}169.254.${c}.${d}`, port)).toBe(false);
    }),
  );
});

it("refuses the installation's own ports at every address of their machine, and no other port", () => {
  const rule = new AddressRule(PRIVATE_NETWORKS, new Set([8700]));
  const servers = [
    { ip: '10.0.0.5', port: 5432 },
    { ip: '127.0.0.1', port: 6379 },
    { ip: '93.184.216.34', port: 9092 },
  ];
  rule.setOwn(servers, ['10.0.0.9']);
  const own = [
    ['10.0.0.5', 5432],
    ['::ffff:10.0.0.5', 5432],
    ['127.8.8.8', 6379],
    ['::1', 6379],
    ['10.0.0.9', 6379],
    ['10.0.0.9', 8700],
    ['93.184.216.34', 9092],
  ];
  const others = [
    ['10.0.0.5', 5433],
    ['10.0.0.6', 5432],
    ['10.0.0.5', 8700],
    ['127.0.0.1', 5432],
  ];
  expect(own.filter(([ip, port]) => allows(rule, ip, port))).toEqual([]);
  expect(others.filter(([ip, port]) => !allows(rule, ip, port))).toEqual([]);
});
