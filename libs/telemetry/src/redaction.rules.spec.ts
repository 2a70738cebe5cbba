import { redactPersonal } from './redaction.rules.ts';

it.each([
  ['for:ann@example.com', 'for:[email]'],
  ['sms/13812345678', 'sms/[phone]'],
  ['+44 20 7946 0958', '[phone]'],
  ['11010119900307451X', '[number]'],
  ['ssn 078-05-1120', 'ssn [number]'],
  ['sk-abcdefghijklmnop1234', '[token]'],
  ['api_key=hunter22', 'api_key=[redacted]'],
])('hides %s', (text, shown) => expect(redactPersonal(text)).toBe(shown));

it.each(['12345678-1234-4234-8234-123456789012', 'process reach.acme.requests', 'order.get 0.93', '2027-01-04'])(
  'leaves %s to be searched for',
  (text) => expect(redactPersonal(text)).toBe(text),
);
