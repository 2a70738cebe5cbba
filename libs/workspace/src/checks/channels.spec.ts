import { rm } from 'node:fs/promises';
import {
  httpBackend,
  scratchFolder,
  takes,
  tenantFiles,
  writeFiles,
  writeTool,
} from '../../../../test/support/workspace.ts';
import { loadWorkspace } from '../load.ts';

async function errorsIn(channels: string) {
  const folder = await scratchFolder();
  const tools = [writeTool('ticket', takes({ summary: { type: 'string' } }))];
  const files = tenantFiles({ backends: { main: httpBackend('http://127.0.0.1:1') }, tools });
  await writeFiles(folder, { ...files, 'acme/channels.yaml': channels });
  const { findings } = await loadWorkspace(folder);
  await rm(folder, { recursive: true });
  return findings.filter(({ severity }) => severity === 'error').map(({ line, message }) => `${line}: ${message}`);
}

const START = `channels:
  hook: { type: webhook, url: "http://127.0.0.1:8702/hook" }
people:
  u-4: { timezone: Asia/Shanghai, channels: [hook] }
`;

it.each([
  START,
  `\ufeff${START.replaceAll('\n', '\r\n')}`,
  `${START}  1042: { quiet_hours: { from: 23:00, to: 7:30 } }`,
  '',
])('takes a sound file %#', async (text) => expect(await errorsIn(text)).toEqual([]));

it.each([
  ['  a: { channels: [hoook] }', /^5: .*no channel "hoook"; did you mean "hook"/],
  ['  a: { timezone: Shanghai }', /^5: .*IANA time zone/],
  ['  a: { timezone: IST }', /^5: .*IANA time zone/],
  ['  a: { timezone: "12:00Z" }', /^5: .*IANA time zone/],
  ['  a: { phone: +14155550100 }', /^5: .*in quotes/],
  ['  a: { roles: [boss] }', /^5: .*no role "boss"/],
  ['  a: { escalate_to: nobody }', /^5: .*no person or group "nobody"/],
  ['  a: { slack: U1 }\n  b: { slack: U1 }', /^6: .*"a" has this id too/],
  ['groups:\n  u-4: { members: [u-4] }', /^6: .*a person has this name/],
  ['groups:\n  g: { members: [u-5] }', /^6: .*no person "u-5"/],
  ['rules:\n  r: { to: u-4 }', /^6: .*would match every call/],
  ['rules:\n  r: { to: u-4, tools: [tiket] }', /^6: .*did you mean "ticket"/],
  ['rules:\n  r: { to: u-4, when: "tool.nme == 1" }', /^6: .*not a valid CEL/],
  ['rules:\n  r: { to: u-4, status: [failed], title: "{{ reslt.status }}" }', /^6: .*no variable "reslt"/],
  ['outputs:\n  o: { template: "{% include \'tenant.yaml\' %}" }', /^6: .*tag "include" not found/],
  ['outputs:\n  o: { mapping: { a: args.a }, schema: { required: [b] } }', /^6: .*must give "b"/],
  ['outputs:\n  o: { template: a, schema: { type: text } }', /^6: .*not a valid JSON Schema/],
])('reports %j', async (more, finding) => {
  expect(await errorsIn(START + more)).toEqual([expect.stringMatching(finding)]);
});

it.each([
  ['{ type: smtp, host: mail.example, from: a@example.com }', /needs email/],
  ['{ type: tool, tool: ticket, agent: helpdesk }', /ticket needs "summary"/],
  ['{ type: tool, tool: reach.notify, agent: helpdesk }', /tenant's own tools/],
])('reports the channel %s', async (channel, finding) => {
  expect(await errorsIn(`channels: { c: ${channel} }\npeople: { a: { channels: [c] } }`)).toEqual([
    expect.stringMatching(finding),
  ]);
});
