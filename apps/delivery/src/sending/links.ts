import { Injectable } from '@nestjs/common';
import { Seal } from '@reach/bus';
import { CallbackUrls, InstallationKey } from '@reach/identity';

const NOTHING = Buffer.alloc(0);

/** The URLs in messages. Each is signed for one purpose, so a link that shows a message can't give a receipt. */
@Injectable()
export class Links {
  private readonly seal: Seal;

  constructor(
    key: InstallationKey,
    private readonly urls: CallbackUrls,
  ) {
    this.seal = new Seal(key.secretFor('delivery links'));
  }

  get available(): boolean {
    return this.urls.publicUrl !== undefined;
  }

  toMessage(id: string): string | undefined {
    return this.at(`/n/${this.sign('show', id)}`);
  }

  toApproval(id: string): string | undefined {
    return this.at(`/console/approvals/${encodeURIComponent(id)}`);
  }

  toChannel(tenant: string, channel: string, ticket = ''): string | undefined {
    return this.at(`/v1/channels/${tenant}/${channel}${ticket && `/${ticket}`}`);
  }

  ticketFor(id: string, stop: number): string {
    return this.sign('receipt', `${id}.${stop}`);
  }

  messageIn(ticket: string): string | undefined {
    return this.verify('show', ticket);
  }

  sendIn(ticket: string): { id: string; stop: number } | undefined {
    const [id, stop] = this.verify('receipt', ticket)?.split('.') ?? [];
    return id ? { id, stop: Number(stop) } : undefined;
  }

  private at(path: string): string | undefined {
    return this.urls.publicUrl && this.urls.publicUrl.replace(/\/$/, '') + path;
  }

  private sign(purpose: string, subject: string): string {
    return `${subject}.${this.seal.of(`${purpose} ${subject}`, NOTHING)}`;
  }

  private verify(purpose: string, ticket: string): string | undefined {
    const dot = ticket.lastIndexOf('.');
    const subject = ticket.slice(0, dot);
    return this.seal.matches(`${purpose} ${subject}`, NOTHING, ticket.slice(dot + 1)) ? subject : undefined;
  }
}
