/** What a request carries to be let in. */
export interface Proof {
  headers: Record<string, string>;
  query?: [name: string, value: string];
  /** For a token that can be renewed: the backend has answered 401 to it. */
  noteRefusal?: () => void;
}

/** The proof wins over an argument of the same name. The rest of the query keeps its exact spelling. */
export function pathWith(path: string, { query }: Proof): string {
  if (!query) return path;
  const [base, given = ''] = path.split(/\?(.*)/s);
  const others = given.split('&').filter((pair) => pair && !new URLSearchParams(pair).has(query[0]));
  return `${base}?${[...others, query.map(encodeURIComponent).join('=')].join('&')}`;
}

export function headersWith(headers: Record<string, string>, proof: Proof): Record<string, string> {
  const cookie = headers.cookie && proof.headers.cookie && `${proof.headers.cookie}; ${headers.cookie}`;
  return { ...headers, ...proof.headers, ...(cookie && { cookie }) };
}
