import * as fc from 'fast-check';
import { redactPersonal } from './redaction.rules.ts';

it.each([
  ['for:ann@example.com', 'for:[email]'],
  ['sms/13812345678', 'sms/[phone]'],
  ['sms-13812345678-1', 'sms-[phone]-1'],
  ['call_+14155550123', 'call_[phone]'],
  ['call-415-555-0123', 'call-[phone]'],
  ['kyc_11010119900307451X', 'kyc_[number]'],
  ['check-078-05-1120', 'check-[number]'],
  ['+44 20 7946 0958', '[phone]'],
  ['11010119900307451X', '[number]'],
  ['ssn 078-05-1120', 'ssn [number]'],
  ['sk-abcdefghijklmnop1234', '[token]'],
  ['api_key=hunter22', 'api_key=[redacted]'],
])('hides %s', (text, shown) => expect(redactPersonal(text)).toBe(shown));

it.each([
  '12345678-1234-4234-8234-123456789012',
  'process reach.acme.requests',
  'order.get 0.93',
  '2027-01-04',
  'refund-1799064000000',
  'order-175928847299117063',
])('leaves %s to be searched for', (text) => expect(redactPersonal(text)).toBe(text));

it('leaves every UUID to be searched for', () =>
  fc.assert(
    fc.property(fc.uuid(), (id) => {
      // Digits alone are what could be taken for a number.
      const digits = id.replaceAll(/[a-f]/g, '1');
      expect(redactPersonal(`${id} refund-${digits}`)).toBe(`${id} refund-${digits}`);
    }),
    { seed: 1 },
  ));
