import { ReachClient } from './reach-client.ts';

it.each([undefined, '', () => undefined])('says that the token is missing: %p', async (token) => {
  const fetch = () => Promise.reject(new Error('Nothing may be sent.'));
  const client = new ReachClient({ url: 'http://127.0.0.1:8700', token, fetch, reconnectForMs: 0 });
  await expect(client.call('order.get', {})).rejects.toMatchObject({ reason: 'missing_token' });
});
