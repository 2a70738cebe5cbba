/** What one waiting request hears. Node's `events.on` does the same, but allocates two large queues each time. */
export class Mailbox<Item extends object> {
  private readonly items: Item[] = [];
  private failure?: Error;
  private wake?: () => void;

  put(item: Item): void {
    this.items.push(item);
    this.wake?.();
  }

  /** What has come before is still handed out. */
  fail(error: Error): void {
    this.failure ??= error;
    this.wake?.();
  }

  async take(): Promise<Item> {
    for (;;) {
      const item = this.items.shift();
      if (item) return item;
      if (this.failure) throw this.failure;
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }
}
