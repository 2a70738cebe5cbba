// Each begins at a boundary and is bounded, so that a long text takes linear time.
const PERSONAL: [RegExp, string][] = [
  [/(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){1,5}/g, '[email]'],
  [/\beyJ[\w-]{4,4000}\.[\w.-]{4,4000}|\b(sk|pk|ghp|xox[abp])[-_][\w-]{16,200}/g, '[token]'],
  [/(?<![\w-])(\d{17}[\dXx]|\d{3}-\d{2}-\d{4}|\d{4}([ -]?\d{3,6}){3})(?![\w-])/g, '[number]'],
  [/(?<![\w-])(\+\d[\d ()-]{7,17}\d|1[3-9]\d{9}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?![\w-])/g, '[phone]'],
  [
    /(?<=\b(?:password|passphrase|secret|api[ _]key|pin)(?: is |\s?[:=]\s?)|密码[是为:：]\s?)[^\s"\\]{1,200}/gi,
    '[redacted]',
  ],
];

/** A text without mail addresses, phone, card and national id numbers, keys and passwords. */
export const redactPersonal = (text: string): string =>
  PERSONAL.reduce((rest, [pattern, label]) => rest.replace(pattern, label), text);
