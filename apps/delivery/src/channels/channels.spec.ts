import { channelFor } from './channels.ts';

it.each([
  ['feishu', 5, 1],
  ['feishu', 100, 60],
  ['dingtalk', 20, 60],
  ['wecom', 20, 60],
])('by default sends a %s bot at most %d messages in %d s, its burst included', (type, most, seconds) => {
  const { qps, burst } = channelFor({ type }).rate;
  expect(burst + qps * seconds).toBeLessThanOrEqual(most);
});
