// Each begins at a boundary and is bounded, so that a long text takes linear time.
const PERSONAL: [RegExp, string][] = [
  [/(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){1,5}/g, '[email]'],
  [/\beyJ[\w-]{4,4000}\.[\w.-]{4,4000}|\b(sk|pk|ghp|xox[abp])[-_][\w-]{16,200}/g, '[token]'],
  // Any long number, but not as part of an id, where it is mostly a time or a piece of a UUID.
  [/(?<![\w-])(\d{17}[\dXx]|\d{4}([ -]?\d{3,6}){3})(?![\w-])/g, '[number]'],
  // These have a shape of their own, so they are found inside ids too, such as `sms-13812345678`.
  [/(?<![a-z\d])(\d{6}(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d{4}[\dx]|\d{3}-\d{2}-\d{4})(?![a-z\d])/gi, '[number]'],
  [/(?<![a-z\d])(\+\d[\d ()-]{7,17}\d|1[3-9]\d{9}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?![a-z\d])/gi, '[phone]'],
  [
    /(?<=\b(?:password|passphrase|secret|api[ _]key|pin)(?: is |\s?[:=]\s?)|密码[是为:：]\s?)[^\s"\\]{1,200}/gi,
    '[redacted]',
  ],
];

// Most texts hold none, and one look is several times quicker than six.
const ANY = new RegExp(PERSONAL.map(([{ source }]) => source).join('|'), 'i');

/** A text without mail addresses, phone, card and national id numbers, keys and passwords. */
export const redactPersonal = (text: string): string =>
  ANY.test(text) ? PERSONAL.reduce((rest, [pattern, label]) => rest.replace(pattern, label), text) : text;
