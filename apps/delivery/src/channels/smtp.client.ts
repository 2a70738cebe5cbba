import { escapeHtml, guardedSocket } from '@reach/catalog';
import type { SettingsOf } from '@reach/contracts';
import { once } from 'node:events';
import { type Channel, type Outgoing, refused, unavailable } from './channel.ts';
import { cut, plainText } from './text.rules.ts';

const MAX_SUBJECT_LENGTH = 250;
const IMPLICIT_TLS_PORT = 465;

const anchor = (text: string, url?: string) =>
  url ? `<a href="${escapeHtml(url)}">${escapeHtml(text)}</a>` : escapeHtml(text);

const asHtml = ({ heading, body, items, link, approval }: Outgoing) =>
  [
    `<h3>${escapeHtml(heading)}</h3>`,
    `<div style="white-space: pre-wrap">${escapeHtml(body)}</div>`,
    items ? `<ul>${items.map((item) => `<li>${anchor(item.title, item.link)}</li>`).join('')}</ul>` : '',
    link ? `<p>${anchor(approval ? 'Sign in to decide' : 'Details', link)}</p>` : '',
  ].join('\n');

/** Always encoded, because a mail program would decode an encoded word that a user had typed. */
async function subjectOf({ heading }: Outgoing) {
  const { encodeWord } = await import('nodemailer/lib/mime-funcs');
  return { prepared: true, foldLines: true, value: encodeWord(cut(heading, MAX_SUBJECT_LENGTH), 'Q', 52) };
}

export const smtp: Channel<SettingsOf<'smtp'>> = {
  answers: () => 'by link',

  async send(message, { host, port, from, username: user, password, ...settings }, { addresses, signal, secret }) {
    const { createTransport } = await import('nodemailer');
    const tls = settings.tls ?? (port === IMPLICIT_TLS_PORT ? 'implicit' : 'starttls');
    const auth = password && { user, pass: await secret(password) };
    const mail = {
      from,
      to: { name: '', address: message.contact.email ?? '' },
      // Stable, so that a mailbox can drop a copy that follows a lost reply.
      messageId: `<${message.sendId}@agent-reach.invalid>`,
      priority: message.priority === 'p0' ? ('high' as const) : undefined,
      headers: { Subject: await subjectOf(message), 'Auto-Submitted': 'auto-generated' },
      text: plainText(message),
      html: asHtml(message),
    };
    // nodemailer takes no signal, and would not hear of an error that came before it had the socket.
    const connection = guardedSocket(addresses, host, port);
    const broken = once(connection, 'error', { signal }).then(([error]) => Promise.reject(error as Error));
    const talk = async () => {
      await once(connection.connect(port, host), 'connect');
      const security = { secure: tls === 'implicit', requireTLS: tls === 'starttls', ignoreTLS: tls === 'none' };
      await createTransport({ host, port, connection, auth, ...security }).sendMail(mail);
    };
    try {
      await Promise.race([broken, talk()]);
      return { receipt: 'sent' };
    } catch (error) {
      connection.destroy();
      signal.throwIfAborted();
      const {
        responseCode: code,
        command,
        message: cause,
      } = error as Error & { responseCode?: number; command?: string };
      if (!code) throw error;
      const advice = command === 'STARTTLS' ? ' to STARTTLS; a relay without TLS needs "tls: none"' : '';
      throw (code >= 500 ? refused : unavailable)(`SMTP ${code}${advice}`, cause);
    }
  },
};
