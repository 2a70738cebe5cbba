/** Every process's samples, as `{ name, labels, value }`. It needs `REACH_METRICS_PORT: '0'`. */
export async function scrape(reach) {
  const texts = await Promise.all(
    metricsHosts(reach).map(async (host) => (await fetch(`http://${host}/metrics`)).text()),
  );
  const samples = [...texts.join('\n').matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(
    ([, name, labels = '', value]) => ({
      name,
      labels: Object.fromEntries([...labels.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, text]) => [key, text])),
      value: Number(value),
    }),
  );
  return {
    texts,
    /** Of the series that have these labels. */
    sum: (name: string, labels = {}) =>
      samples
        .filter((one) => one.name === name && Object.entries(labels).every(([key, text]) => one.labels[key] === text))
        .reduce((sum, { value }) => sum + value, 0),
  };
}

export const metricsHosts = (reach): string[] =>
  reach
    .logs()
    .filter(({ msg }) => msg === 'serving metrics')
    .map(({ host, port }) => `${host}:${port}`);
